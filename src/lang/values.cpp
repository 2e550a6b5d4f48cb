// Constants, operations, conversions and memory.
#include <array>

#include "ir/fail.h"
#include "lang/scope.h"

namespace weft::jit::detail {
namespace {

ir::Op conversion(Kind from, Kind to) {
  if (from == Kind::Bool) return to == Kind::Float ? ir::Op::B2f : ir::Op::B2i;
  if (from == Kind::Float) return to == Kind::Float ? ir::Op::F2f : to == Kind::Signed ? ir::Op::F2i : ir::Op::F2u;
  if (to == Kind::Float) return from == Kind::Signed ? ir::Op::I2f : ir::Op::U2f;
  return from == Kind::Signed ? ir::Op::I2i : ir::Op::U2u;
}

u64 buffer_access(ir::Type type) { return ir::to_imm(ir::Access{.bytes = static_cast<u8>(ir::byte_size(type))}); }

}  // namespace

Opcode find_opcode(const char* name) {
  const std::optional<ir::Op> op = ir::find_op(name);
  if (!op) fail_internal("there is no op named {}", name);
  return static_cast<Opcode>(*op);
}

Handle integer(ScalarType scalar, std::uint64_t bits, bool is_negative) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Type type = scope.type_of(scalar);
  if (is_negative ? ~bits >= ir::sign_bit(type) : bits > ir::all_ones(type))
    fail_invalid("the constant {}{} does not fit in {} bits", is_negative ? "-" : "", is_negative ? -bits : bits,
                 ir::bit_width(type));
  return scope.handle_of(scope.builder.constant(type, bits));
}

Handle real(ScalarType type, double value) {
  lang::Scope& scope = lang::Scope::current();
  return scope.handle_of(scope.builder.real(scope.type_of(type), value));
}

Handle apply(Opcode opcode, ScalarType result, std::initializer_list<Handle> operands) {
  lang::Scope& scope = lang::Scope::current();
  std::array<ir::Value, 4> values;
  size_t count = 0;
  for (const Handle operand : operands) values[count++] = scope.value_of(operand);
  const auto op = static_cast<ir::Op>(opcode);
  const ir::Args args(values.data(), count);
  const ir::Type type = scope.type_of(result);
  return scope.handle_of(has(op, ir::kAlu) ? scope.builder.alu(op, type, args) : scope.builder.emit(op, type, args));
}

Handle combine_lanes(Opcode op, Opcode combiner, Handle operand) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Value value = scope.value_of(operand);
  return scope.handle_of(scope.builder.emit(static_cast<ir::Op>(op), scope.builder.type(value), {value},
                                            ir::to_imm(ir::Reduction{static_cast<ir::Op>(combiner)})));
}

Handle ballot(Handle mask) {
  lang::Scope& scope = lang::Scope::current();
  const auto word = [&](u32 index) {
    return scope.builder.emit(ir::Op::Ballot, ir::Type::I32, {scope.value_of(mask)}, index);
  };
  return scope.handle_of(scope.builder.alu(ir::Op::Pack64, ir::Type::I64, {word(0), word(1)}));
}

Handle convert(Handle value, ScalarType from, ScalarType to) {
  const lang::Scope& scope = lang::Scope::current();
  if (scope.type_of(from) == scope.type_of(to)) return value;
  if (to.kind != Kind::Bool) return apply(static_cast<Opcode>(conversion(from.kind, to.kind)), to, {value});
  const ir::Op differs = from.kind == Kind::Float ? ir::Op::Fneu : ir::Op::Ine;
  return apply(static_cast<Opcode>(differs), to, {value, integer(from, 0, false)});
}

Handle reinterpret(Handle operand, ScalarType to) {
  lang::Scope& scope = lang::Scope::current();
  ir::Builder& b = scope.builder;
  const ir::Value value = scope.value_of(operand);
  const ir::Type type = scope.type_of(to);
  if (b.type(value) == type) return operand;
  if (b.type(value) == ir::Type::Bool) return scope.handle_of(b.alu(ir::Op::Ineg, {b.alu(ir::Op::B2i, type, {value})}));
  return scope.handle_of(b.alu(ir::Op::Bitcast, type, {value}));
}

Handle load(ScalarType scalar, Place place, Handle mask) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Type type = scope.type_of(scalar);
  return scope.handle_of(scope.builder.emit(
      ir::Op::LoadAt, type, {scope.value_of(place.base), scope.value_of(place.offset), scope.value_of(mask)},
      buffer_access(type)));
}

void store(Place place, Handle mask, Handle stored) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Value value = scope.value_of(stored);
  scope.builder.emit(ir::Op::StoreAt, ir::Type::Void,
                     {scope.value_of(place.base), scope.value_of(place.offset), scope.value_of(mask), value},
                     buffer_access(scope.builder.type(value)));
}

}  // namespace weft::jit::detail
