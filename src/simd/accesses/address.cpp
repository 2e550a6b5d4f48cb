// An offset is a sum of words that wraps, and a valid one is below 2^31. If the part that goes through a
// register is never more than the whole, it is at worst slightly negative, and sign extension is right.
#include "simd/accesses/address.h"

#include <algorithm>
#include <vector>

#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// Leaves in `constant` what can be a displacement, and adds the rest to `word`.
Value absorb(Gang& gang, Value word, i32& constant) {
  if (static_cast<u32>(constant) < gang.target.max_displacement) return word;
  const i32 rest = std::exchange(constant, 0);
  return word ? gang.plus(word, rest) : gang.b.word(rest);
}

// At `pointer + scalar + constant + steps`, where `scalar` is a word in the new function, or nothing.
Address address_with_steps(Gang& gang, Value pointer, Value scalar, i32 constant, std::span<const i32> steps) {
  Builder& b = gang.b;
  const i32 least = std::ranges::min(steps), most = std::ranges::max(steps);
  if (i64{most} - least >= gang.target.max_displacement) {
    const Value offsets = gang.make_vector([&](u32 lane) { return static_cast<u32>(constant) + steps[lane]; });
    return {pointer, 0, scalar ? b.alu(Op::Iadd, {offsets, scalar}) : offsets};
  }
  const Sum sum = scalar ? split_constant(b.function(), scalar) : Sum{};
  constant = static_cast<i32>(static_cast<u32>(constant) + least + sum.constant);
  scalar = absorb(gang, sum.root, constant);
  if (scalar) pointer = b.alu(Op::Iadd, {pointer, b.alu(Op::I2i, Type::I64, {scalar})});
  return {pointer, constant, gang.make_vector([&](u32 lane) { return steps[lane] - least; })};
}

// An offset as a chain of additions of scalars and shifts by constants, applied to the part that varies. Only that
// part is tested, so that the accesses to several rows share one test.
class VaryingPart {
 public:
  VaryingPart(Gang& gang, Value offset, const Steps& steps) : value(offset), gang_(gang) {
    const auto is_scalar = [&](Value operand) { return gang.shapes[operand].is_scalar(); };
    for (;;) {
      const Inst& inst = gang.in[value];
      const u64 count = inst.op == Op::Ishl ? gang.in.constant(inst.right()).value_or(kMaxShift) : kMaxShift;
      const bool is_scaled = shift + count < kMaxShift &&
                             std::ranges::all_of(steps, [&](i32 step) { return step % (1 << (shift + count)) == 0; });
      if (!is_scaled && (inst.op != Op::Iadd || is_scalar(inst.left()) == is_scalar(inst.right()))) return;
      if (is_scaled) shift += count;
      const bool varies_on_left = !is_scalar(inst.left());
      chain_.emplace_back(inst.op, varies_on_left ? inst.right() : inst.left());
      value = varies_on_left ? inst.left() : inst.right();
    }
  }

  // The whole offset in a lane where the part is `scalar`.
  Value offset_from(Value scalar, u32 part) const {
    for (size_t i = chain_.size(); i-- > 0;)
      scalar = gang_.b.alu(chain_[i].first, {scalar, gang_.base(chain_[i].second, part)});
    return scalar;
  }

  Value value;
  u32 shift = 0;

 private:
  static constexpr u64 kMaxShift = 16;

  Gang& gang_;
  std::vector<std::pair<Op, Value>> chain_;  // from the outside in
};

}  // namespace

Address address_of(Gang& gang, const Inst& access, u32 part) {
  auto [root, constant] = split_constant(gang.in, access.offset());
  const Value pointer = gang.base(access.base(), part);
  const Shape shape = root ? gang.shapes[root] : Shape{};
  if (shape.level != Level::Lane) {
    const Value scalar = root ? gang.base(root, shape.level == Level::Gang ? 0 : part) : Value();
    return address_with_steps(gang, pointer, scalar, constant, gang.steps(shape, part));
  }
  const Value offsets = absorb(gang, gang.lanes(root, part), constant);
  return {pointer, constant, offsets};
}

Addresses addresses_of(Gang& gang, const Inst& access) {
  Addresses all;
  for (u32 part = 0; part < gang.part_count; ++part) all[part] = address_of(gang, access, part);
  return all;
}

Value test_prediction(Gang& gang, const Inst& access, const Steps& steps, Addresses& at) {
  Builder& b = gang.b;
  const Sum sum = split_constant(gang.in, access.offset());
  const VaryingPart varying(gang, sum.root, steps);
  return gang.is_all(gang.each([&](u32 part) {
    const std::span<const i32> own = std::span(steps).subspan(part * gang.target.lanes, gang.target.lanes);
    const Value lanes = gang.lanes(varying.value, part);
    const Value first = varying.offset_from(gang.extract(lanes, b.word(0)), part);
    at[part] = address_with_steps(gang, gang.base(access.base(), part), first, sum.constant, own);
    const Value unscaled = gang.make_vector([&](u32 lane) { return own[lane] >> varying.shift; });
    return b.alu(Op::Ieq, {lanes, b.alu(Op::Iadd, {gang.permute(lanes, b.word(0)), unscaled})});
  }));
}

}  // namespace weft::simd
