// Constants, operations, conversions and memory.
#include <array>

#include "base/fail.h"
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

/// Emits `access(base, offset)`, which may give a value. Lanes whose offset would wrap get a base of their own.
template <class Access>
ir::Value access_at(const EffectiveAddress& address, ir::Type element, Access access) {
  lang::Scope& scope = lang::Scope::current();
  ir::Builder& b = scope.builder;
  const ir::Value base = scope.value_of(address.base), offset = scope.value_of(address.offset);
  if (!scope.has_far_indices || address.index.function == 0 || !b.is_reachable()) return access(base, offset);
  const ir::Value index = scope.value_of(address.index);
  const u64 size = ir::byte_size(element), near_count = (u64{1} << 31) / size;
  if ((address.is_signed && size == 1) || (index == scope.bounded_index && scope.index_bound <= near_count))
    return access(base, offset);

  const ir::Value branch = b.begin_if(b.alu(ir::Op::Ult, {index, b.word(near_count)}));
  const auto leave = [&](ir::Value result) { result ? b.exit(branch, {result}) : b.exit(branch); };
  leave(access(base, offset));
  b.begin_else();
  const ir::Value wide = b.alu(address.is_signed ? ir::Op::I2i : ir::Op::U2u, ir::Type::I64, {index});
  leave(access(b.alu(ir::Op::Iadd, {base, b.alu(ir::Op::Imul, {wide, b.constant(ir::Type::I64, size)})}), b.word(0)));
  const ir::ValueRange results = b.end();
  return results.empty() ? ir::Value() : results[0];
}

}  // namespace

Opcode find_opcode(const char* name) {
  const std::optional<ir::Op> op = ir::find_op(name);
  if (!op) fail_internal("there is no op named {}", name);
  return static_cast<Opcode>(*op);
}

Handle integer(ScalarType type, std::uint64_t bits, bool is_negative) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Type held = scope.type_of(type);
  if (is_negative ? ~bits >= ir::sign_bit(held) : bits > ir::all_ones(held))
    fail_invalid("the constant {}{} does not fit in {} bits", is_negative ? "-" : "", is_negative ? -bits : bits,
                 ir::bit_width(held));
  return scope.handle_of(scope.builder.constant(held, bits));
}

Handle real(ScalarType type, double value) {
  lang::Scope& scope = lang::Scope::current();
  return scope.handle_of(scope.builder.real(scope.type_of(type), value));
}

Handle apply(Opcode op, ScalarType result, std::initializer_list<Handle> operands) {
  lang::Scope& scope = lang::Scope::current();
  std::array<ir::Value, 4> values;
  size_t count = 0;
  for (const Handle operand : operands) values[count++] = scope.value_of(operand);
  const auto code = static_cast<ir::Op>(op);
  const ir::Args args(values.data(), count);
  const ir::Type type = scope.type_of(result);
  return scope.handle_of(has(code, ir::kAlu) ? scope.builder.alu(code, type, args)
                                             : scope.builder.emit(code, type, args));
}

Handle combine_lanes(Opcode op, Opcode combiner, Handle value) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Value operand = scope.value_of(value);
  return scope.handle_of(scope.builder.emit(static_cast<ir::Op>(op), scope.builder.type(operand), {operand},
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

Handle reinterpret(Handle value, ScalarType to) {
  lang::Scope& scope = lang::Scope::current();
  ir::Builder& b = scope.builder;
  const ir::Value operand = scope.value_of(value);
  const ir::Type type = scope.type_of(to);
  if (b.type(operand) == type) return value;
  if (b.type(operand) != ir::Type::Bool) return scope.handle_of(b.alu(ir::Op::Bitcast, type, {operand}));
  return scope.handle_of(b.alu(ir::Op::Ineg, {b.alu(ir::Op::B2i, type, {operand})}));
}

Handle load(ScalarType type, const EffectiveAddress& address, Handle mask) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Type loaded = scope.type_of(type);
  return scope.handle_of(access_at(address, loaded, [&](ir::Value base, ir::Value offset) {
    return scope.builder.emit(ir::Op::LoadAt, loaded, {base, offset, scope.value_of(mask)}, buffer_access(loaded));
  }));
}

void store(const EffectiveAddress& address, Handle mask, Handle value) {
  lang::Scope& scope = lang::Scope::current();
  const ir::Value stored = scope.value_of(value);
  const ir::Type type = scope.builder.type(stored);
  access_at(address, type, [&](ir::Value base, ir::Value offset) {
    scope.builder.emit(ir::Op::StoreAt, ir::Type::Void, {base, offset, scope.value_of(mask), stored},
                       buffer_access(type));
    return ir::Value();
  });
}

}  // namespace weft::jit::detail
