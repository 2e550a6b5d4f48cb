// How a value differs from one invocation to the next, and what each op does to that.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>

#include "ir/function.h"
#include "simd/target.h"

namespace weft::simd {

/// How many invocations share one scalar base.
enum class Level : u8 { Gang, Vector, Lane };

/// What each lane adds to its base, modulo 2^32. The lane that gives the base adds nothing.
using Steps = std::array<i32, kMaxGang>;
using StepsId = Id<struct StepsTag>;
inline constexpr StepsId kNoSteps{0};

/// Below Level::Lane, a lane's value is its base plus its step, in inactive lanes too. Only words have steps.
struct Shape {
  Level level = Level::Gang;
  u8 known_bits = 0;     ///< Each base is `residue` modulo 2^known_bits.
  bool is_index = true;  ///< Whether it comes from ids and uniform values alone, so that it follows a pattern.
  StepsId steps = kNoSteps;
  u32 residue = 0;

  static Shape of_word(u32 bits) { return {.known_bits = 32, .residue = bits}; }
  static Shape of_data() { return {.level = Level::Lane, .is_index = false}; }
  /// The same in all lanes of a vector.
  bool is_scalar() const { return level != Level::Lane && steps == kNoSteps; }
  bool is_uniform() const { return level == Level::Gang && steps == kNoSteps; }
  bool is_known() const { return level != Level::Lane && known_bits == 32; }
  bool is_constant() const { return is_known() && steps == kNoSteps; }
  bool operator==(const Shape&) const = default;
};

class ShapeAlgebra {
 public:
  ShapeAlgebra(u32 gang_size, u32 lanes);

  u32 gang_size() const { return gang_size_; }
  u32 lanes() const { return lanes_; }

  const Steps& steps(const Shape& shape) const { return steps_[shape.steps]; }
  /// The least and the greatest of its steps.
  std::pair<i32, i32> extremes(const Shape& shape) const;
  /// The step from each lane of a vector to the next, where that is constant.
  std::optional<i32> stride(const Shape& shape) const;

  /// How widely the lanes share one value: Level::Vector where each vector's lanes do, by a base or by their steps.
  Level scalar_level(const Shape& shape) const;

  Shape of_constant(ir::Type type, u64 bits) const;
  /// Of a word that has any base in each vector.
  Shape of_stride(i32 stride);
  /// Of a number that counts the lanes, from zero or else from a multiple of the gang's size.
  Shape of_lane_number(bool starts_at_zero);
  Shape of_op(ir::Op op, ir::Type source, ir::Type result, std::span<const Shape> operands);
  /// Of a value that is `a` in all of the gang or `b` in all of it.
  Shape either(const Shape& a, const Shape& b);

 private:
  StepsId intern(const Steps& steps);
  Shape per_vector(const Shape& shape);
  std::optional<Shape> at_level(Level level, ir::Op op, ir::Type source, ir::Type result,
                                std::span<const Shape> operands);
  std::optional<u32> deciding_bits(ir::Op op, std::span<const Shape> operands) const;
  bool stays_in_block(const Shape& shape, u32 bits) const;

  u32 gang_size_;
  u32 lanes_;
  Table<StepsId, Steps> steps_;
  std::unordered_multimap<u64, StepsId> by_hash_;
};

}  // namespace weft::simd
