// An offset is a sum of words that wraps, and a valid one is below 2^31. If the part that goes through a
// register is never more than the whole, it is at worst slightly negative, and sign extension is right.
#include "simd/address.h"

#include <algorithm>

#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

constexpr i64 kMaxDisplacement = 1 << 28;

// Leaves in `constant` what can be a displacement, and adds the rest to `word`.
Value absorb(Gang& gang, Value word, i32& constant) {
  if (constant >= 0 && constant < kMaxDisplacement) return word;
  const i32 rest = std::exchange(constant, 0);
  return word ? gang.plus(word, rest) : gang.b.word(rest);
}

}  // namespace

Address address_with_steps(Gang& gang, Value pointer, Value scalar, i32 constant, std::span<const i32> steps) {
  Builder& b = gang.b;
  const auto [least, most] = std::ranges::minmax(steps);
  if (i64{most} - least >= kMaxDisplacement) {
    const Value offsets = gang.make_vector([&](u32 lane) { return static_cast<u32>(constant) + steps[lane]; });
    return {pointer, 0, scalar ? b.alu(Op::Iadd, {offsets, scalar}) : offsets};
  }
  const Sum sum = scalar ? split_constant(b.function(), scalar) : Sum{};
  scalar = sum.root;
  constant = static_cast<i32>(static_cast<u32>(constant) + least + sum.constant);
  scalar = absorb(gang, scalar, constant);
  if (scalar) pointer = b.alu(Op::Iadd, {pointer, b.alu(Op::I2i, Type::I64, {scalar})});
  const i32 lowest = least;
  return {pointer, constant, gang.make_vector([&](u32 lane) { return steps[lane] - lowest; })};
}

Address address_of(Gang& gang, Value base, Value offset, u32 part) {
  auto [root, constant] = split_constant(gang.in, offset);
  const Value pointer = gang.base(base, part);
  const Shape shape = root ? gang.shapes[root] : Shape{};
  if (shape.level != Level::Lane) {
    const Value scalar = root ? gang.base(root, shape.level == Level::Gang ? 0 : part) : Value();
    return address_with_steps(gang, pointer, scalar, constant, gang.steps(shape, part));
  }
  const Value offsets = absorb(gang, gang.lanes(root, part), constant);
  return {pointer, constant, offsets};
}

}  // namespace weft::simd
