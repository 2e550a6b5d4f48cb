#include "measure/op_kernel.h"

#include <fmt/core.h>

#include "compiler/pipeline.h"
#include "ir/builder.h"
#include "opt/passes.h"

namespace weft::measure {
namespace {

using ir::Op;
using ir::Type;

/// Declares a buffer, and gives this invocation's element of it.
ir::Value add_slot(ir::Module& module, ir::Builder& b, Type type, u32 slot_bytes) {
  using Kind = ir::DataType::Kind;
  const ir::DataTypeId scalar = module.types.add({.scalar = type});
  const ir::DataTypeId array =
      module.types.add({.kind = Kind::RuntimeArray, .has_layout = true, .element = scalar, .stride = slot_bytes});
  const ir::DataTypeId block =
      module.types.add({.kind = Kind::Struct, .has_layout = true, .is_block = true, .members = {{.type = array}}});
  const ir::VariableId variable =
      module.variables.add({.storage = ir::Storage::Buffer, .type = block, .binding = module.variables.size()});
  const ir::Value root = b.emit(Op::Variable, Type::Ref, {}, variable.index);
  const ir::Value elements = b.emit(Op::Member, Type::Ref, {root}, ir::to_imm(ir::Step{block}));
  return b.emit(Op::Element, Type::Ref, {elements, b.emit(Op::GlobalId, Type::I32)}, ir::to_imm(ir::Step{array}));
}

ir::Module lowered_module(const Operation& operation, u32 slot_bytes, const lower::Lowerings& lowerings) {
  const auto stored = [](Type type) { return type == Type::Bool ? Type::I32 : type; };
  ir::Module module;
  module.workgroup_size[0] = module.literal(OpKernel::kGroupSize);
  ir::Builder b;
  b.function().name = "main";
  const ir::Value out = add_slot(module, b, stored(operation.result), slot_bytes);
  std::vector<ir::Value> args;
  for (const Type type : operation.operands) {
    const ir::Value loaded = b.emit(Op::Load, stored(type), {add_slot(module, b, stored(type), slot_bytes)});
    args.push_back(type == Type::Bool ? b.alu(Op::Ine, {loaded, b.word(0)}) : loaded);
  }
  const ir::Value result = b.alu(operation.op, operation.result, args);
  b.emit(Op::Store, Type::Void, {out, operation.result == Type::Bool ? b.alu(Op::B2i, Type::I32, {result}) : result});
  module.entry = module.functions.add(b.finish());
  if (!lowerings.empty()) {
    lower::lower_for_target(module, lowerings);
    compiler::optimise(module, {.verify = true});
  }
  return module;
}

bool is_meaningful(Op op, Type source, Type result) {
  if (op == Op::Bitcast) return source != result && bit_width(source) == bit_width(result);
  if (op == Op::Pack64) return bit_width(result) == 64;
  if (op == Op::Unpack64X || op == Op::Unpack64Y) return bit_width(source) == 64;
  if (op == Op::I2i || op == Op::U2u || op == Op::F2f) return source != result;
  return source != Type::F64 || op < Op::Fsin || op > Op::Fpow;
}

}  // namespace

std::string Operation::name() const {
  const std::string text = fmt::format("{} {}", name_of(op), name_of(operands[0]));
  return result == operands[0] || result == Type::Bool ? text : fmt::format("{} {}", text, name_of(result));
}

std::vector<Operation> operations_of(Op op) {
  constexpr Type kTypes[] = {Type::F64, Type::I64, Type::F32, Type::I32, Type::F16, Type::I16, Type::I8, Type::Bool};
  const std::string_view letters = info(op).operands();
  std::vector<Operation> operations;
  for (const Type source : kTypes) {
    for (const Type result : kTypes) {
      if (!ir::fits(letters[0], source) || !ir::fits(info(op).result(), result)) continue;
      if ((letters[0] == info(op).result() && source != result) || !is_meaningful(op, source, result)) continue;
      Operation& operation = operations.emplace_back(Operation{op, result});
      for (const char letter : letters)
        operation.operands.push_back(letter == letters[0] ? source : letter == 'w' ? Type::I32 : result);
    }
  }
  return operations;
}

OpKernel::OpKernel(const Operation& operation, u32 slot_bytes, const lower::Lowerings& lowerings)
    : kernel_(lowered_module(operation, slot_bytes, lowerings), {}) {}

void OpKernel::dispatch(std::span<const abi::Descriptor> arrays, size_t count) const {
  assert(count % kGroupSize == 0);
  std::vector<abi::Binding> bindings;
  for (const abi::Descriptor& array : arrays) bindings.push_back({&array, 1});
  kernel_.dispatch({.bindings = bindings.data(), .group_count = {static_cast<u32>(count / kGroupSize), 1, 1}});
}

u32 instruction_count(const Operation& operation, const lower::Lowerings& lowerings) {
  ir::Module module = lowered_module(operation, sizeof(u64), lowerings);
  opt::inline_calls(module, opt::Inlining::Everything);
  compiler::optimise(module, {});
  u32 count = 0;
  for (const ir::Value value : module.main().values()) count += has(module.main()[value].op, ir::kAlu);
  // Less those that load and store booleans.
  return count - (operation.result == Type::Bool) - (operation.operands[0] == Type::Bool);
}

}  // namespace weft::measure
