// Vector shapes: uniform, strided and varying, with alignment, as in the Region Vectorizer (Moll and Hack, PLDI 2018),
// but with any constant step for each lane, as in Parsimony's indexed shapes (Kandiah et al., CGO 2023).
//
//   %id = 8n + (0 1 2 3 4 5 6 7)          a base whose three low bits are known, and steps
//   ushr %id, 2  =  2n + (0 0 0 0 1 1 1 1)
//   iand %id, 3  =   0 + (0 1 2 3 0 1 2 3)
//
// A result's base is always the op applied to its operands' bases. What has to be shown is that the other
// lanes differ from it by constants. Then they can be found by running the op on the bases' known low bits.
#include "simd/analysis/shape_algebra.h"

#include <algorithm>
#include <bit>

#include "ir/evaluate.h"

namespace weft::simd {
namespace {

using namespace ir;

u32 low_part(u64 value, u32 bits) { return static_cast<u32>(value & ((u64{1} << bits) - 1)); }
u32 zero_bits(const Shape& shape) { return std::min<u32>(std::countr_zero(shape.residue), shape.known_bits); }

void keep_common_bits(Shape& shape, u32 known_bits, u32 residue) {
  shape.known_bits =
      std::min<u32>({shape.known_bits, known_bits, static_cast<u32>(std::countr_zero(shape.residue ^ residue))});
  shape.residue = low_part(shape.residue, shape.known_bits);
}

// How many low bits of the op's result follow from the known bits of its operands.
u32 known_bits_of(Op op, std::span<const Shape> operands) {
  const Shape &x = operands.front(), &y = operands.back();
  const u32 both = std::min(x.known_bits, y.known_bits);
  if (std::ranges::all_of(operands, &Shape::is_known)) return 32;
  switch (op) {
    case Op::Iadd:
    case Op::Isub:
    case Op::Ineg:
    case Op::Inot:
    case Op::Ior:
    case Op::Ixor: return both;
    case Op::Imul: return std::min({x.known_bits + zero_bits(y), y.known_bits + zero_bits(x), 32U});
    case Op::Iand:
      if (y.is_known() && low_part(y.residue, x.known_bits) == y.residue) return 32;
      return std::max({both, zero_bits(x), zero_bits(y)});
    case Op::Ishl: return y.is_known() ? std::min(x.known_bits + y.residue % 32, 32U) : 0;
    case Op::Ishr:
    case Op::Ushr: return y.is_known() ? x.known_bits - std::min<u32>(y.residue % 32, x.known_bits) : 0;
    case Op::Umod: return y.is_known() && y.residue != 0 ? std::min<u32>(x.known_bits, zero_bits(y)) : 0;
    default: return 0;
  }
}

}  // namespace

ShapeAlgebra::ShapeAlgebra(u32 gang_size, u32 lanes) : gang_size_(gang_size), lanes_(lanes) { steps_.add({}); }

StepsId ShapeAlgebra::intern(const Steps& steps) {
  u64 hash = 0;
  for (u32 lane = 0; lane < gang_size_; ++lane) hash = hash * 0x100000001b3 + static_cast<u32>(steps[lane]);
  if (hash == 0 && steps == steps_[kNoSteps]) return kNoSteps;
  for (auto [at, end] = by_hash_.equal_range(hash); at != end; ++at)
    if (steps_[at->second] == steps) return at->second;
  return by_hash_.emplace(hash, steps_.add(steps))->second;
}

std::optional<i32> ShapeAlgebra::stride(const Shape& shape) const {
  if (shape.level == Level::Lane) return std::nullopt;
  const Steps& all = steps(shape);
  for (u32 lane = 2; lane < gang_size_ && shape.steps != kNoSteps; ++lane)
    if (lane % lanes_ != 0 && static_cast<u32>(all[lane]) - all[lane - 1] != static_cast<u32>(all[1]))
      return std::nullopt;
  return all[1];
}

std::pair<i32, i32> ShapeAlgebra::extremes(const Shape& shape) const {
  const auto [least, most] = std::ranges::minmax(std::span(steps(shape)).first(gang_size_));
  return {least, most};
}

Level ShapeAlgebra::scalar_level(const Shape& shape) const {
  if (shape.is_scalar()) return shape.level;
  return stride(shape) == 0 ? Level::Vector : Level::Lane;
}

Shape ShapeAlgebra::of_constant(Type type, u64 bits) const {
  return type == Type::I32 ? Shape::of_word(static_cast<u32>(bits)) : Shape{};
}

Shape ShapeAlgebra::of_stride(i32 stride) {
  Steps steps{};
  for (u32 lane = 0; lane < gang_size_; ++lane) steps[lane] = static_cast<i32>(lane % lanes_ * stride);
  return {.level = gang_size_ > lanes_ ? Level::Vector : Level::Gang, .steps = intern(steps)};
}

Shape ShapeAlgebra::of_lane_number(bool starts_at_zero) {
  Steps steps{};
  for (u32 lane = 0; lane < gang_size_; ++lane) steps[lane] = static_cast<i32>(lane);
  return {.known_bits = static_cast<u8>(starts_at_zero ? 32 : std::countr_zero(gang_size_)), .steps = intern(steps)};
}

// The same value with a base for each vector, which needs every vector to have the same steps.
Shape ShapeAlgebra::per_vector(const Shape& shape) {
  if (shape.level != Level::Gang) return shape;
  Shape result = shape;
  result.level = Level::Vector;
  if (shape.steps == kNoSteps) return result;
  const Steps& old = steps(shape);
  Steps rebased{};
  for (u32 lane = 0; lane < gang_size_; ++lane) {
    const auto base = static_cast<u32>(old[lane - lane % lanes_]);
    rebased[lane] = static_cast<i32>(static_cast<u32>(old[lane]) - base);
    if (rebased[lane] != rebased[lane % lanes_]) return {.level = Level::Lane};
    keep_common_bits(result, shape.known_bits, shape.residue + base);
  }
  result.steps = intern(rebased);
  return result;
}

Shape ShapeAlgebra::either(const Shape& a, const Shape& b) {
  const bool shares_base = a.level == Level::Gang && b.level == Level::Gang && a.steps == b.steps;
  Shape result = shares_base ? a : per_vector(a);
  const Shape other = shares_base ? b : per_vector(b);
  if (result.level == Level::Lane || other.level == Level::Lane || result.steps != other.steps)
    return {.level = Level::Lane, .is_index = a.is_index && b.is_index};
  keep_common_bits(result, other.known_bits, other.residue);
  return result;
}

Shape ShapeAlgebra::of_op(Op op, Type source, Type result, std::span<const Shape> operands) {
  Level level = Level::Gang;
  bool is_index = true;
  for (const Shape& operand : operands) {
    level = std::max(level, operand.level);
    is_index &= operand.is_index;
  }
  if (op == Op::Bcsel && operands[0].is_scalar()) {
    if (operands[0].is_uniform()) return either(operands[1], operands[2]);
    return either(per_vector(operands[1]), operands[2]);
  }
  if (level == Level::Gang)
    if (const auto shape = at_level(Level::Gang, op, source, result, operands)) return *shape;
  if (level != Level::Lane && gang_size_ > lanes_) {
    std::array<Shape, 4> storage;
    const auto rebased = std::span(storage).first(operands.size());
    std::ranges::transform(operands, rebased.begin(), [&](const Shape& operand) { return per_vector(operand); });
    if (std::ranges::none_of(rebased, [](const Shape& operand) { return operand.level == Level::Lane; }))
      if (const auto shape = at_level(Level::Vector, op, source, result, rebased)) return *shape;
  }
  return {.level = Level::Lane, .is_index = is_index};
}

std::optional<Shape> ShapeAlgebra::at_level(Level level, Op op, Type source, Type result,
                                            std::span<const Shape> operands) {
  Shape shape{.level = level};
  const auto run = [&](u32 lane, u32 bits) {
    Operands values{};
    for (size_t i = 0; i < operands.size(); ++i) {
      const u32 base = operands[i].is_constant() ? operands[i].residue : low_part(operands[i].residue, bits);
      values[i] = base + static_cast<u32>(steps(operands[i])[lane]);
    }
    return static_cast<u32>(evaluate(op, source, result, values));
  };
  const bool is_on_words = source == Type::I32 && result == Type::I32;
  if (is_on_words) shape.known_bits = known_bits_of(op, operands);
  if (shape.known_bits != 0) shape.residue = low_part(run(0, 32), shape.known_bits);
  if (std::ranges::all_of(operands, &Shape::is_scalar)) return shape;

  if (op == Op::Ult || op == Op::Uge || op == Op::Ilt || op == Op::Ige) {
    // A bound that is a multiple of a block cannot fall inside one.
    const u32 block = std::min<u32>({operands[0].known_bits, zero_bits(operands[1]), 31});
    if (operands[1].is_scalar() && stays_in_block(operands[0], block)) return shape;
  }
  const std::optional<u32> bits = is_on_words ? deciding_bits(op, operands) : std::nullopt;
  if (!bits) return std::nullopt;
  Steps steps{};
  const u32 base = run(0, *bits);
  for (u32 lane = 1; lane < gang_size_; ++lane) steps[lane] = static_cast<i32>(run(lane, *bits) - base);
  shape.steps = intern(steps);
  return shape;
}

// Whether all lanes that share a base also share every bit above the low `bits`.
bool ShapeAlgebra::stays_in_block(const Shape& shape, u32 bits) const {
  const i64 base = low_part(shape.residue, bits);
  return std::all_of(steps(shape).begin(), steps(shape).begin() + gang_size_,
                     [&](i32 step) { return (base + step) >> bits == 0; });
}

// A count of known low bits such that the bases' higher bits make no difference between lanes.
std::optional<u32> ShapeAlgebra::deciding_bits(Op op, std::span<const Shape> operands) const {
  const Shape &x = operands.front(), &y = operands.back();
  const auto in_block = [&](u32 bits) {
    return stays_in_block(x, bits) && stays_in_block(y, bits) ? std::optional(bits) : std::nullopt;
  };
  if (std::ranges::all_of(operands, &Shape::is_known)) return 32;
  switch (op) {
    case Op::Iadd:
    case Op::Isub:
    case Op::Ineg:
    case Op::Inot: return 0;
    case Op::Imul:
    case Op::Ishl: return y.is_constant() ? std::optional(0U) : std::nullopt;
    case Op::Iand:
    case Op::Ior:
    case Op::Ixor: {
      // Where a constant's high bits are all alike, a carry into them is either kept or dropped.
      const i32 high = static_cast<i32>(y.residue) >> std::min<u32>(x.known_bits, 31);
      if (y.is_constant() && (high == 0 || high == -1)) return x.known_bits;
      return in_block(std::min(x.known_bits, y.known_bits));
    }
    case Op::Ishr:
    case Op::Ushr: return y.is_constant() ? in_block(x.known_bits) : std::nullopt;
    case Op::Udiv:
    case Op::Umod:
      return y.is_constant() && y.residue != 0 ? in_block(std::min<u32>(x.known_bits, zero_bits(y))) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace weft::simd
