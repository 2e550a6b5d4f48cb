// What is known of a value without running the shader: its bits, its range, and which floats it cannot be.
#pragma once

#include <array>

#include "ir/function.h"

namespace weft::rules {

/// Sizes that bound the invocation ids. Zero is unknown.
struct Dimensions {
  std::array<u32, 3> workgroup{};
  u32 subgroup = 0;
};

enum FloatTrait : u8 {
  kNeverNan = 1 << 0,
  kNeverInfinite = 1 << 1,
  kNeverFractional = 1 << 2,
  kNeverNegative = 1 << 3,  ///< Never less than zero.
  kNeverMinusZero = 1 << 4,
};

struct Facts {
  u64 maybe_ones = 0;
  u64 known_ones = 0;
  u64 umin = 0, umax = 0;
  i64 imin = 0, imax = 0;
  u8 traits = 0;

  static Facts unknown(ir::Type type);
  static Facts exactly(ir::Type type, u64 bits);
  /// What holds of a value that either describes.
  Facts either(const Facts& other) const;
  /// Narrows the bits and the two ranges by one another.
  Facts tightened(ir::Type type) const;
};

/// The facts of an integer or float op's result, given those of its operands.
Facts integer_facts(ir::Op op, ir::Type source, ir::Type result, std::span<const Facts> operands);
u8 float_traits(ir::Op op, ir::Type source, ir::Type result, std::span<const Facts> operands);

/// Works out facts on demand, once for each value of one function, which may still be growing.
class FactFinder {
 public:
  /// For a GPU, nothing is known of a result that SPIR-V may leave undefined.
  explicit FactFinder(Dimensions dimensions = {}, bool is_for_gpu = false)
      : dimensions_(dimensions), is_for_gpu_(is_for_gpu) {}

  /// The reference lasts until the next call.
  const Facts& of(const ir::Function& function, ir::Value value) { return found_[find(function, value, 0)]; }
  void assume(ir::Value value, const Facts& facts);

 private:
  u32 find(const ir::Function& function, ir::Value value, u32 depth);
  Facts of_alu(const ir::Function& function, const ir::Inst& inst, u32 depth);
  Facts of_leaf(const ir::Function& function, const ir::Inst& inst) const;

  Dimensions dimensions_;
  bool is_for_gpu_;
  Table<ir::Value, u32> places_;  // one more than the index in found_
  std::vector<Facts> found_;
};

}  // namespace weft::rules
