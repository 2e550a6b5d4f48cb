// Calls, params and returns.
//
// Memory cannot hold a ref, so a variable that holds a logical pointer or an image is always locals. It crosses a call
// by value: in as further arguments, and out as further results. That goes for one that a param points to, and for each
// Private one, which the entry point declares and every call carries.
#include "spirv/function/function_reader.h"

namespace weft::spirv {
namespace {

/// The OpTypeFunction of an OpFunction.
Instruction signature_of(const Types& types, Instruction function) {
  const TypeInfo& type = types[function[4]];
  require(type.is(spv::OpTypeFunction) && type.definition->instruction[2] == function[1],
          "a function's type does not give its result type");
  return type.definition->instruction;
}

}  // namespace

// A function that returns a boxed value takes its caller's box as a first param.
ir::Builder FunctionReader::make_builder() const {
  index_.current = function_.header;
  std::vector<ir::Type> params;
  if (return_type_.is_boxed) params.push_back(ir::Type::Ref);
  for (const u32 id : signature_of(types_, function_.header).from(3))
    types_.append_value_types(types_.is_passed_by_value(types_[id]) ? types_.pointee(types_[id]) : types_[id], params);
  if (!is_entry())
    for (const u32 id : globals_.private_refs) types_.append_value_types(types_.pointee(types_.of(index_[id])), params);
  return ir::Builder(params, function_.instruction_count * 5 / 4 + 16);
}

void FunctionReader::bind_params() {
  u32 next = return_type_.is_boxed ? 1 : 0;
  const auto next_params = [&](const TypeInfo& type) {
    const std::span<ir::Value> values = allocate(type.value_count());
    for (ir::Value& value : values) value = b_.function().params()[next++];
    return values;
  };
  const auto carry = [&](u32 id) {
    const TypeInfo& type = types_.pointee(types_.of(index_[id]));
    binding(index_[id]) = {.function = &function_, .reach = 0};
    define(id, new_locals(type, is_entry() ? zeros(type) : next_params(type)));
    if (!is_entry()) carried_.push_back(id);
  };

  const std::span<const u32> param_types = signature_of(types_, function_.header).from(3);
  require(!is_entry() || (param_types.empty() && return_type_.is(spv::OpTypeVoid)),
          "an entry point has params or a result");
  u32 count = 0;
  for (Instruction in = function_.header.next(); in.opcode() != spv::OpLabel; in = in.next()) {
    if (in.opcode() != spv::OpFunctionParameter) continue;
    require(count < param_types.size() && in[1] == param_types[count++], "a param is not of the function's type");
    if (types_.is_passed_by_value(result_type(in))) {
      carry(in[2]);
    } else {
      binding(index_[in[2]]) = {
          .function = &function_, .values = next_params(result_type(in)).data(), .scope = 0, .reach = 0};
    }
  }
  require(count == param_types.size(), "a function has fewer params than its type");
  for (const u32 id : globals_.private_refs) carry(id);

  std::vector<ir::Type>& results = b_.function().result_types;
  if (!return_type_.is_boxed) types_.append_value_types(return_type_, results);
  for (const u32 id : carried_) types_.append_value_types(*place(id).type, results);
}

void FunctionReader::leave(Instruction terminator) {
  std::vector<ir::Value> results;
  if (terminator.opcode() == spv::OpReturnValue) {
    const Operand result = operand(terminator[1]);
    types_.require_same(return_type_, result.type);
    if (return_type_.is_boxed) {
      store(box_place(return_type_, b_.function().params()[0]), result);
    } else {
      results.assign(result.values.begin(), result.values.end());
    }
  } else if (terminator.opcode() == spv::OpReturn) {
    require(return_type_.is(spv::OpTypeVoid), "a function returns no value");
  } else {
    if (terminator.opcode() != spv::OpUnreachable) {
      if (terminator.opcode() != spv::OpKill && terminator.opcode() != spv::OpTerminateInvocation)
        fail_unsupported("this way to end a shader is not supported");
      require(globals_.module.stage == ir::Stage::Fragment, "only a fragment shader may discard");
      b_.emit(ir::Op::Kill, ir::Type::Void);
    }
    index_.spend(b_.function().result_types.size());
    for (const ir::Type type : b_.function().result_types) results.push_back(b_.undef(type));
    return b_.exit(ir::Function::kBlock, results);
  }
  for (const u32 id : carried_)
    for (const ir::Value value : load(place(id))) results.push_back(value);
  b_.exit(ir::Function::kBlock, results);
}

void FunctionReader::read_call(Instruction in) {
  const ir::FunctionId callee = globals_.function(in[3]);
  require(callee != globals_.module.entry, "the entry point is recursive, and a shader may not recurse");
  const Instruction signature = signature_of(types_, index_[in[3]].instruction);
  const TypeInfo& type = result_type(in);
  require(in[1] == signature[2] && in.size() - 4 == signature.size() - 3, "a call does not fit the function's type");

  std::vector<ir::Value> args;
  std::vector<Lvalue> carried;
  const auto pass = [&](Values values) {
    index_.spend(values.size());
    args.insert(args.end(), values.begin(), values.end());
  };
  if (type.is_boxed) args.push_back(box_of(in).ref);
  for (u32 at = 4; at < in.size(); ++at) {
    const TypeInfo& param = types_[signature[at - 1]];
    types_.require_same(param, types_.of(index_[in[at]]));
    pass(types_.is_passed_by_value(param) ? load(carried.emplace_back(place(in[at]))) : operand(in[at]).values);
  }
  for (const u32 id : globals_.private_refs) pass(load(carried.emplace_back(place(id))));

  scratch_types_.clear();
  if (!type.is_boxed) types_.append_value_types(type, scratch_types_);
  for (const Lvalue& variable : carried) types_.append_value_types(*variable.type, scratch_types_);
  const ir::ValueRange made =
      b_.emit_with_results({.op = ir::Op::Call, .imm = callee.index, .args = args}, scratch_types_);
  std::span<ir::Value> results = allocate(made.size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = made[i];

  // Backwards, so that what was written through a param overrides the Private variable that it may point to.
  for (; !carried.empty(); carried.pop_back()) {
    const TypeInfo& held = *carried.back().type;
    store(carried.back(), {held, results.last(held.count)});
    results = results.first(results.size() - held.count);
  }
  if (!type.is_boxed) define(in, results);
}

}  // namespace weft::spirv
