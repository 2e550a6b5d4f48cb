// The steps of a function's plan, and calls and returns.
#include "spirv/function_reader.h"

namespace weft::spirv {
namespace {

/// The OpTypeFunction of an OpFunction.
Instruction signature_of(const Types& types, Instruction function) {
  const TypeInfo& type = types[function[4]];
  require(type.is(spv::OpTypeFunction) && type.definition->instruction[2] == function[1],
          "a function's type does not give its result type");
  return type.definition->instruction;
}

ir::Flags loop_hints(Instruction merge) {
  if ((merge[3] & spv::LoopControlDontUnrollMask) != 0) return ir::kDontUnroll;
  return (merge[3] & spv::LoopControlUnrollMask) != 0 ? ir::kUnroll : 0;
}

}  // namespace

FunctionReader::FunctionReader(Globals& globals, const FunctionInfo& function, std::span<Binding> bindings)
    : globals_(globals),
      index_(globals.index),
      types_(globals.types),
      function_(function),
      return_type_(types_[(index_.current = function.header)[1]]),
      bindings_(bindings),
      plan_(plan_function(index_, types_, function)),
      b_(make_builder()),
      arena_(24 * function.instruction_count),
      first_declaration_(plan_.scopes.size(), kNone),
      constructs_(plan_.steps.size()) {}

// A function that returns a boxed value takes its caller's box as a first param.
ir::Builder FunctionReader::make_builder() const {
  index_.current = function_.header;
  std::vector<ir::Type> params;
  if (return_type_.is_boxed) params.push_back(ir::Type::Ref);
  for (const u32 type : signature_of(types_, function_.header).from(3)) types_.append_value_types(types_[type], params);
  return ir::Builder(params, function_.instruction_count * 5 / 4 + 16);
}

FunctionRead FunctionReader::run() && {
  const bool is_entry = &function_ == globals_.functions[0];
  ir::Function& function = b_.function();
  function.name = is_entry ? globals_.entry_point.string(3) : index_.name(index_[function_.header[2]]);
  if (!return_type_.is_boxed) types_.append_value_types(return_type_, function.result_types);
  require(!is_entry || (function.params().empty() && function.result_types.empty()),
          "an entry point has params or a result");

  bind_params();
  find_escapes();
  declare(0);
  if (is_entry) initialise_globals();
  for (u32 number = 0; number < plan_.steps.size(); ++number) take(plan_.steps[number], number);
  return {b_.finish(), std::move(callees_)};
}

void FunctionReader::bind_params() {
  const std::span<const u32> param_types = signature_of(types_, function_.header).from(3);
  u32 count = 0;
  u32 next = return_type_.is_boxed ? 1 : 0;
  for (Instruction in = function_.header.next(); in.opcode() != spv::OpLabel; in = in.next()) {
    if (in.opcode() != spv::OpFunctionParameter) continue;
    require(count < param_types.size() && in[1] == param_types[count++], "a param is not of the function's type");
    const std::span<ir::Value> values = allocate(result_type(in).value_count());
    for (ir::Value& value : values) value = b_.function().params()[next++];
    binding(index_[in[2]]) = {.function = &function_, .values = values.data(), .scope = 0, .reach = 0};
  }
  require(count == param_types.size(), "a function has fewer params than its type");
}

void FunctionReader::initialise_globals() {
  const auto initialise = [&](Instruction declaration) {
    index_.current = declaration;
    store_id(place(declaration[2]), declaration[4]);
  };
  for (const VariableUse& use : index_.variables) {
    const Instruction in = use.declaration;
    if (in.size() > 4 && in[3] == spv::StorageClassPrivate && use.is_used &&
        index_[in[4]].opcode() != spv::OpConstantNull)
      initialise(in);
  }
  for (const u32 id : globals_.interface()) {
    const Instruction in = index_[id].instruction;
    if (in.opcode() == spv::OpVariable && in.size() > 4 && in[3] == spv::StorageClassOutput) initialise(in);
  }
}

void FunctionReader::take(const Plan::Step& step, u32 number) {
  using Kind = Plan::Step::Kind;
  const BlockInfo* const block = step.block != kNone ? &index_.blocks[step.block] : nullptr;
  if (block != nullptr) index_.current = block->terminator;
  scope_ = step.scope;
  b_.float_flags = 0;
  switch (step.kind) {
    case Kind::Nothing: return;
    case Kind::Code: return read_block(*block);
    case Kind::Leave: return leave(block->terminator);
    case Kind::Phis: return gather_phis(*block, index_.blocks[step.other].id);
    case Kind::Exit: b_.exit(constructs_[step.other], Values(incoming_)); return incoming_.clear();
    case Kind::Repeat: b_.repeat(constructs_[step.other], Values(incoming_)); return incoming_.clear();
    case Kind::End:
      for (const ir::Value result : b_.end()) incoming_.push_back(result);
      return;
    case Kind::Block: constructs_[number] = b_.begin_block(); break;
    case Kind::Loop:
      // The header is read inside the loop, but its line is the loop's.
      for (Instruction in = block->first; in != block->terminator; in = in.next())
        if (in.opcode() == spv::OpLine) read_other(in);
      constructs_[number] = b_.begin_loop(Values(incoming_), loop_hints(block->merge));
      for (size_t i = 0; i < incoming_.size(); ++i) incoming_[i] = b_.function().params(constructs_[number])[i];
      break;
    case Kind::If: constructs_[number] = b_.begin_if(scalar(block->terminator[1], 'b')); break;
    case Kind::IfBelow:
    case Kind::IfBetween: b_.begin_if(case_test(step)); break;
    case Kind::Else: b_.begin_else(); break;
  }
  declare(++scopes_begun_);
}

ir::Value FunctionReader::case_test(const Plan::Step& step) {
  const ir::Value selector = scalar(index_.blocks[step.block].terminator[1], 'i');
  const ir::Value low = b_.constant(b_.type(selector), step.low);
  if (step.kind == Plan::Step::Kind::IfBelow) return b_.alu(ir::Op::Ult, {selector, low});
  if (step.low == step.high) return b_.alu(ir::Op::Ieq, {selector, low});
  const ir::Value span = b_.constant(b_.type(selector), step.high - step.low);
  return b_.alu(ir::Op::Uge, {span, b_.alu(ir::Op::Isub, {selector, low})});
}

// A boxed phi has two boxes: edges fill the second, so that one phi may take another's old value.
void FunctionReader::gather_phis(const BlockInfo& block, u32 predecessor) {
  for_each_phi(block, [&](Instruction phi) {
    index_.current = phi;
    const Operand value = operand(phi_operand(index_, phi, predecessor));
    types_.require_same(result_type(phi), value.type);
    index_.spend(value.size());
    if (value.type.is_boxed) return store(box_place(result_type(phi), binding(index_[phi[2]]).values[1]), value);
    incoming_.insert(incoming_.end(), value.values.begin(), value.values.end());
  });
}

void FunctionReader::read_block(const BlockInfo& block) {
  size_t taken = 0;
  for_each_phi(block, [&](Instruction phi) {
    const TypeInfo& type = result_type(phi);
    if (type.is_boxed) return define_from(phi, box_place(type, binding(index_[phi[2]]).values[1]));
    require(taken + type.count <= incoming_.size(), "a function's first block has a phi");
    const std::span<ir::Value> values = allocate(type.count);
    for (ir::Value& value : values) value = incoming_[taken++];
    define(phi, values);
  });
  incoming_.clear();
  for (Instruction in = block.first; in != block.terminator; in = in.next()) read(index_.current = in);
}

void FunctionReader::leave(Instruction terminator) {
  if (terminator.opcode() == spv::OpReturnValue) {
    const Operand result = operand(terminator[1]);
    types_.require_same(return_type_, result.type);
    if (!return_type_.is_boxed) return b_.exit(ir::Function::kBlock, result.values);
    store(box_place(return_type_, b_.function().params()[0]), result);
    return b_.exit(ir::Function::kBlock);
  }
  if (terminator.opcode() == spv::OpReturn) require(return_type_.is(spv::OpTypeVoid), "a function returns no value");
  if (terminator.opcode() == spv::OpKill || terminator.opcode() == spv::OpTerminateInvocation) {
    require(globals_.module.stage == ir::Stage::Fragment, "only a fragment shader may discard");
    b_.emit(ir::Op::Kill, ir::Type::Void);
  }
  const std::span<ir::Value> undefined = allocate(b_.function().result_types.size());
  for (size_t i = 0; i < undefined.size(); ++i) undefined[i] = b_.undef(b_.function().result_types[i]);
  b_.exit(ir::Function::kBlock, Values(undefined));
}

void FunctionReader::read_call(Instruction in) {
  const ir::FunctionId callee = callees_.emplace_back(globals_.function(in[3]));
  const Instruction signature = signature_of(types_, index_[in[3]].instruction);
  const TypeInfo& type = result_type(in);
  require(in[1] == signature[2] && in.size() - 4 == signature.size() - 3, "a call does not fit the function's type");
  std::vector<ir::Value> args;
  if (type.is_boxed) args.push_back(box_of(in).ref);
  for (u32 at = 4; at < in.size(); ++at) {
    const Operand arg = operand(in[at]);
    types_.require_same(types_[signature[at - 1]], arg.type);
    index_.spend(arg.size());
    args.insert(args.end(), arg.values.begin(), arg.values.end());
  }
  scratch_types_.clear();
  if (!type.is_boxed) types_.append_value_types(type, scratch_types_);
  const ir::ValueRange results =
      b_.emit_with_results({.op = ir::Op::Call, .imm = callee.index, .args = args}, scratch_types_);
  const std::span<ir::Value> values = allocate(results.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = results[i];
  if (!type.is_boxed) define(in, values);
}

bool FunctionReader::read_other(Instruction in) {
  switch (in.opcode()) {
    case spv::OpLine: b_.location = globals_.sources.location(in[1], in[2]); break;
    case spv::OpNoLine: b_.location = {}; break;
    case spv::OpFunctionCall: read_call(in); break;
    case spv::OpUndef:
      if (!result_type(in).is_boxed) define(in, zeros(result_type(in)));
      break;
    // These were dealt with before their turn, or mean nothing here.
    case spv::OpPhi:
    case spv::OpVariable:
    case spv::OpLoopMerge:
    case spv::OpSelectionMerge:
    case spv::OpNop:
    case spv::OpAssumeTrueKHR:
    case kOpExtInstWithForwardRefs: break;
    default: return false;
  }
  return true;
}

void FunctionReader::read(Instruction in) {
  b_.float_flags = 0;
  if (read_memory(in) || read_arithmetic(in) || read_other(in) || read_composite(in) || read_library(in) ||
      read_invocation(in) || read_image(in))
    return;
  fail_unsupported("this instruction is not supported in a function");
}

}  // namespace weft::spirv
