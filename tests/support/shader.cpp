#include "support/shader.h"

namespace weft::test {

using ir::Op;
using ir::Type;
using ir::Value;

Shader::Shader(std::array<u32, 3> local_size) {
  for (int axis = 0; axis < 3; ++axis) module.workgroup_size[axis] = module.literal(local_size[axis]);
}

ir::Module Shader::finish() {
  module.entry = module.functions.add(b.finish());
  module.main().name = "main";
  return std::move(module);
}

Array Shader::buffer(Type element, u32 stride) { return add_array(ir::Storage::Buffer, element, 0, stride); }

Array Shader::array(ir::Storage storage, Type element, u32 length) { return add_array(storage, element, length, 0); }

Array Shader::add_array(ir::Storage storage, Type element, u32 length, u32 stride) {
  using Kind = ir::DataType::Kind;
  const bool has_layout = storage <= ir::Storage::Push;
  ir::DataType type{.kind = length == 0 ? Kind::RuntimeArray : Kind::Array,
                    .has_layout = has_layout,
                    .element = module.types.add({.scalar = element})};
  if (length != 0) type.length = module.literal(length);
  if (has_layout) type.stride = std::max(stride, byte_size(element));

  Array array{.type = module.types.add(type), .element = element};
  if (has_layout)
    array.block =
        module.types.add({.kind = Kind::Struct, .has_layout = true, .is_block = true, .members = {{"at", array.type}}});
  array.variable = module.variables.add({.name = "array" + std::to_string(module.variables.size()),
                                         .storage = storage,
                                         .type = has_layout ? array.block : array.type,
                                         .binding = has_descriptor(storage) ? next_binding_++ : 0});
  return array;
}

Value Shader::element(const Array& array, Value index) {
  Value ref = b.emit(Op::Variable, Type::Ref, {}, array.variable.index);
  if (array.block) ref = b.emit(Op::Member, Type::Ref, {ref}, ir::to_imm(ir::Step{array.block}));
  return b.emit(Op::Element, Type::Ref, {ref, index}, ir::to_imm(ir::Step{array.type}));
}

Value Shader::load(const Array& array, Value index) { return b.emit(Op::Load, array.element, {element(array, index)}); }

void Shader::store(const Array& array, Value index, Value value) {
  b.emit(Op::Store, Type::Void, {element(array, index), value});
}

Value Shader::atomic(ir::AtomicKind kind, const Array& array, Value index, Value value, Value comparand) {
  if (!comparand) comparand = b.undef(array.element);
  return b.emit(Op::Atomic, array.element, {element(array, index), value, comparand}, ir::to_imm(ir::Atomic{kind}));
}

void Shader::barrier() {
  const ir::Fence fence{.semantics = ir::kAcquireRelease | ir::kOrdersShared | ir::kOrdersBuffers};
  b.emit(Op::Barrier, Type::Void, {}, ir::to_imm(fence));
}

Value Shader::shuffle_or_own(Value x, Value source) {
  const Value low = b.emit(Op::Ballot, Type::I32, {b.boolean(true)}, 0);
  const Value high = b.emit(Op::Ballot, Type::I32, {b.boolean(true)}, 1);
  const Value word = b.alu(Op::Bcsel, {b.alu(Op::Ult, {source, b.word(32)}), low, high});
  const Value bit = b.alu(Op::Iand, {b.alu(Op::Ushr, {word, b.alu(Op::Iand, {source, b.word(31)})}), b.word(1)});
  return b.alu(Op::Bcsel, {b.alu(Op::Ine, {bit, b.word(0)}), b.emit(Op::Shuffle, b.type(x), {x, source}), x});
}

Value Shader::affine(Value x, u32 scale, u32 offset) {
  if (scale != 1) x = b.alu(Op::Imul, {x, b.word(scale)});
  return offset == 0 ? x : b.alu(Op::Iadd, {x, b.word(offset)});
}

}  // namespace weft::test
