// Operands for tests: the values at which arithmetic tends to go wrong, and seeded random ones.
#pragma once

#include "ir/op.h"
#include "support/buffer.h"

namespace weft::test {

inline constexpr ir::Type kIntegerTypes[] = {ir::Type::I32, ir::Type::I8, ir::Type::I16, ir::Type::I64};
inline constexpr ir::Type kNumberTypes[] = {ir::Type::I32, ir::Type::F32, ir::Type::I8, ir::Type::I16,
                                            ir::Type::I64, ir::Type::F16, ir::Type::F64};

/// SplitMix64: unlike the standard distributions, the same everywhere.
class Random {
 public:
  explicit Random(u64 seed) : state_(seed) {}
  u64 bits();
  u32 below(u32 limit) { return bits() % limit; }
  bool one_in(u32 count) { return below(count) == 0; }
  template <class Items>
  const auto& pick(const Items& items) {
    return items[below(std::size(items))];
  }

 private:
  u64 state_;
};

inline constexpr u32 kEdgeCount = 41;  ///< A prime, so that every step walks through all of them.
std::vector<u64> edge_values(ir::Type type);

/// Floats are finite and mostly of middling size.
Buffer random_buffer(ir::Type type, size_t count, u64 seed = 1);

/// An ALU op at one choice of types.
struct TypedOp {
  ir::Op op;
  ir::Type result;
  std::vector<ir::Type> operands;
};

/// Every choice at which a shader may use `op`.
std::vector<TypedOp> typings_of(ir::Op op);
std::vector<ir::Op> alu_ops();
/// The ops by which a subgroup can reduce `type`.
std::vector<ir::Op> reductions_on(ir::Type type);

}  // namespace weft::test
