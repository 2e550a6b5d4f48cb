#include "simd/lowering/uniform_views.h"

#include <cstddef>

#include "ir/abi.h"
#include "simd/queries.h"

namespace weft::simd {

using namespace ir;

Value load_constant(Builder& b, Type type, Value base, u64 offset) {
  const Access access{Space::Constant, static_cast<u8>(byte_size(type))};
  return b.emit(Op::LoadAt, type, {base, b.word(offset), b.boolean(true)}, to_imm(access), kInvariant);
}

Value binding_field(Builder& b, Value launch, VariableId variable, Type type, u64 offset) {
  const Value bindings = load_constant(b, Type::I64, launch, offsetof(abi::Launch, bindings));
  return load_constant(b, type, bindings, variable.index * sizeof(abi::Binding) + offset);
}

Value open_view(Module& module, Builder& b, const UniformView& view, Value launch, Value scratch) {
  if (view.bytes == 0) return b.undef(Type::I64);
  const Value descriptor = binding_field(b, launch, view.variable, Type::I64, offsetof(abi::Binding, descriptors));
  const Value data = load_constant(b, Type::I64, descriptor, offsetof(abi::Descriptor, data));
  const Value size = load_constant(b, Type::I32, descriptor, offsetof(abi::Descriptor, size));

  const Value choice = b.begin_if(b.alu(Op::Uge, {size, b.word(view.bytes)}));
  b.exit(choice, {data});
  b.begin_else();
  b.emit(Op::Cold, Type::Void);
  const Value copy = b.alu(Op::Iadd, {scratch, b.constant(Type::I64, reserve_scratch(module, view.bytes))});
  const Value words = b.begin_loop({b.word(0)});
  const Value offset = b.function().params(words)[0], end = b.alu(Op::Iadd, {offset, b.word(4)});
  const Value word = b.emit(Op::LoadAt, Type::I32, {data, offset, b.alu(Op::Uge, {size, end})}, to_imm(Access{}));
  b.emit(Op::StoreAt, Type::Void, {copy, offset, b.boolean(true), word}, to_imm(Access{.space = Space::Private}));
  b.exit_if(b.alu(Op::Ieq, {end, b.word(view.bytes)}), choice, {copy});
  b.repeat(words, {end});
  b.end();
  return b.end()[0];
}

}  // namespace weft::simd
