// Checks ops that have one right answer against this CPU's own arithmetic.
#pragma once

#include "measure/op_kernel.h"

namespace weft::measure {

struct Exactness {
  u64 samples = 0;
  u64 mismatches = 0;
  std::string first_mismatch;
};

/// Runs each operation on at least `samples` seeded operands, rich in edges and near-ties. All NaNs count as equal.
std::vector<Exactness> check_exactness(std::span<const Operation> operations, const lower::Lowerings& lowerings,
                                       u64 samples);

/// Every operation that takes or gives `type`.
std::vector<Operation> operations_on(ir::Type type);

}  // namespace weft::measure
