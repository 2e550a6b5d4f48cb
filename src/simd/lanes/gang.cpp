#include "simd/lanes/gang.h"

#include <algorithm>

#include "ir/evaluate.h"
#include "simd/queries.h"

namespace weft::simd {

using namespace ir;

Gang::Gang(const Function& source, const Shapes& all_shapes, const Target& cpu, Builder& builder)
    : in(source),
      shapes(all_shapes),
      target(cpu),
      b(builder),
      size(all_shapes.gang_size()),
      part_count(size / cpu.lanes),
      mask(all_parts(builder.boolean(true))),
      values_(size_t{source.size()} * part_count),
      deferred_sizes_(source.size()) {
  assert(cpu.lanes == all_shapes.lanes() && size % cpu.lanes == 0 && size <= kMaxGang);
}

bool Gang::is_all_on() const {
  return std::all_of(mask.begin(), mask.begin() + part_count, [&](Value part) { return is_true(part); });
}

void Gang::define(Value value, const Parts& parts) {
  assert(shapes[value].level == Level::Lane || !b[parts[0]].is_vector);
  std::copy_n(parts.begin(), count_of_parts(shapes[value]), &values_[size_t{value.index} * part_count]);
}

Value Gang::stored(Value value, u32 part) {
  Value& kept = values_[size_t{value.index} * part_count + (shapes[value].level == Level::Gang ? 0 : part)];
  assert(kept || in[value].op == Op::Const || in[value].op == Op::Undef);
  if (!kept) kept = b.emit(in[value]);
  assert(b.is_visible(kept));
  return kept;
}

Value Gang::base(Value value, u32 part) {
  assert(shapes[value].level != Level::Lane);
  return deferred_sizes_[value] != 0 ? lanes(value, part) : plus(stored(value, part), steps(shapes[value], part)[0]);
}

// A value that has a base is computed from its operands' bases.
Value Gang::operand(Value user, size_t i, u32 part) {
  const Value arg = in[user].args[i];
  return shapes[user].level == Level::Lane ? lanes(arg, part) : base(arg, part);
}

Value Gang::lanes(Value value, u32 part) {
  if (deferred_sizes_[value] != 0) {
    const Inst& inst = in[value];
    if (inst.op == Op::Inot) return negate(operand(value, 0, part));
    return b.alu(inst.op == Op::InRange ? Op::Ult : inst.op, {operand(value, 0, part), operand(value, 1, part)});
  }
  const Value kept = stored(value, part);
  if (shapes[value].steps == kNoSteps) return kept;
  const std::span<const i32> own = steps(shapes[value], part);
  if (const auto known = b.function().constant(kept)) return make_vector([&](u32 lane) { return *known + own[lane]; });
  Value& vector = step_vectors_.grow_to(shapes[value].steps)[part];
  if (!vector || !b.is_visible(vector)) vector = constant_vector(own);
  return b.alu(Op::Iadd, {kept, vector});
}

Parts Gang::parts_as(Value value, const Shape& shape) {
  if (shape.level == Level::Lane) return lanes(value);
  Parts parts;
  for (u32 part = 0; part < count_of_parts(shape); ++part) parts[part] = base(value, part);
  return parts;
}

// Vectors' bases often differ by constants. Kept outermost, those end in displacements from one register.
Value Gang::with_constant_last(const Inst& inst) {
  if (inst.op != Op::Iadd && inst.op != Op::Imul && inst.op != Op::Ishl) return b.emit(inst);
  const Sum x = split_constant(b.function(), inst.left()), y = split_constant(b.function(), inst.right());
  if (!x.root || (inst.op != Op::Iadd && y.root)) return b.emit(inst);
  const u64 constant =
      evaluate(inst.op, Type::I32, Type::I32, {static_cast<u32>(x.constant), static_cast<u32>(y.constant)});
  if (inst.op != Op::Iadd) return plus(b.alu(inst.op, {x.root, inst.right()}), constant);
  return plus(y.root ? b.alu(Op::Iadd, {x.root, y.root}) : x.root, constant);
}

// Scalar code usually settles a comparison of indices, and only the paths that need its mask should make one.
bool Gang::defer(Value value) {
  const Inst& inst = in[value];
  if (inst.type != Type::Bool || shapes[value].level == Level::Gang || inst.op == Op::Bcsel) return false;
  u32 count = 1;
  for (const Value arg : inst.args) {
    if (shapes[arg].level == Level::Lane && deferred_sizes_[arg] == 0 && inst.op != Op::InRange) return false;
    count += deferred_sizes_[arg];
  }
  deferred_sizes_[value] = count <= kMaxConditionSize ? count : 0;
  return count <= kMaxConditionSize;
}

void Gang::compute(Value value) {
  if (defer(value)) return;
  Inst inst = in[value];
  const Shape& shape = shapes[value];
  if (shape.is_known()) return define(value, all_parts(b.word(shape.residue)));
  if (inst.op == Op::InRange) inst.op = Op::Ult;
  const bool is_division =
      !target.divides_vectors && inst.type == Type::I32 && !in.constant(inst.args.empty() ? value : inst.args.back()) &&
      (inst.op == Op::Udiv || inst.op == Op::Umod || inst.op == Op::Idiv || inst.op == Op::Irem || inst.op == Op::Imod);

  std::array<Value, 4> args;
  inst.args = std::span(args).first(inst.args.size());
  Parts parts;
  for (u32 part = 0; part < count_of_parts(shape); ++part) {
    for (size_t i = 0; i < inst.args.size(); ++i) args[i] = operand(value, i, part);
    const bool divides_vectors = is_division && (b[args[0]].is_vector || b[args[1]].is_vector);
    if (divides_vectors) {
      parts[part] = emit_division(b, inst.op, args[0], args[1]);
    } else {
      parts[part] = shape.level == Level::Vector && inst.type == Type::I32 ? with_constant_last(inst) : b.emit(inst);
    }
  }
  define(value, parts);
}

Value Gang::both(Value x, Value y) {
  if (const auto known = b.function().constant(x)) return *known != 0 ? y : x;
  if (const auto known = b.function().constant(y)) return *known != 0 ? x : y;
  return x == y ? x : b.alu(Op::Iand, {x, y});
}

Value Gang::either(Value x, Value y) {
  if (const auto known = b.function().constant(x)) return *known != 0 ? x : y;
  if (const auto known = b.function().constant(y)) return *known != 0 ? y : x;
  return x == y ? x : b.alu(Op::Ior, {x, y});
}

Value Gang::negate(Value x) { return b[x].op == Op::Inot ? b[x].operand() : b.alu(Op::Inot, {x}); }

Value Gang::mask_bits(Value condition) {
  if (const auto known = b.function().constant(condition)) return b.word(*known * ((u64{1} << target.lanes) - 1));
  return b.emit(Op::MaskBits, Type::I32, {condition});
}

Value Gang::is_any(Value condition) {
  return b[condition].is_vector ? with(Op::Ine, mask_bits(condition), 0) : condition;
}

Value Gang::is_any(const Parts& conditions) {
  Value any = conditions[0];
  for (u32 part = 1; part < part_count; ++part) any = either(any, conditions[part]);
  return is_any(any);
}

Value Gang::is_all(const Parts& conditions) {
  Value all = conditions[0];
  for (u32 part = 1; part < part_count; ++part) all = both(all, conditions[part]);
  return b[all].is_vector ? with(Op::Ieq, mask_bits(all), (u64{1} << target.lanes) - 1) : all;
}

Value Gang::plus(Value x, i64 constant) {
  return constant == 0 ? x : b.alu(Op::Iadd, {x, b.constant(b.type(x), constant)});
}

Value Gang::constant_vector(std::span<const i32> lanes, Type type) {
  if (std::ranges::all_of(lanes, [&](i32 lane) { return lane == lanes[0]; })) return b.constant(type, lanes[0]);
  std::array<Value, kMaxGang / 4> args;
  std::ranges::transform(lanes, args.begin(), [&](i32 lane) { return b.constant(type, lane); });
  return b.emit({.op = Op::Build, .type = type, .is_vector = true, .args = std::span(args).first(lanes.size())});
}

Value Gang::in_first_active_lane(const Parts& values) {
  Value found;
  for (u32 part = part_count; part-- > 0;) {
    const Value bits = mask_bits(mask[part]);
    const Value own = extract(values[part], first_bit(with(Op::Ior, bits, u64{1} << (target.lanes - 1))));
    found = found ? b.alu(Op::Bcsel, {with(Op::Ine, bits, 0), own, found}) : own;
  }
  return found;
}

Value Gang::extract(Value vector, Value lane) {
  return b[vector].is_vector ? b.emit(Op::Extract, b.type(vector), {vector, lane}) : vector;
}

Value Gang::permute(Value vector, Value lanes) {
  const Type type = b.type(vector);
  if (!b[vector].is_vector) return vector;
  if (bit_width(type) < 64)
    return b.emit({.op = Op::Permute, .type = type, .is_vector = true, .args = Args{vector, lanes}});
  const Value low = permute(b.alu(Op::Unpack64X, {vector}), lanes);
  return b.alu(Op::Pack64, type, {low, permute(b.alu(Op::Unpack64Y, {vector}), lanes)});
}

}  // namespace weft::simd
