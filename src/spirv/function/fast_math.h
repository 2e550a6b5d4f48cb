// FPFastMathMode masks, and the IR's flags that they stand for.
#pragma once

#include "ir/function.h"
#include "spirv/instruction.h"

namespace weft::spirv {

struct LibertyRow {
  ir::Flag flag;
  u32 mask;
};

inline constexpr LibertyRow kLibertyRows[] = {
    {ir::kNoNan, spv::FPFastMathModeNotNaNMask},
    {ir::kNoInf, spv::FPFastMathModeNotInfMask},
    {ir::kNoSignedZero, spv::FPFastMathModeNSZMask},
    {ir::kRealAlgebra, kFPFastMathModeAllowReassocMask | kFPFastMathModeAllowTransformMask},
};

constexpr ir::Flags flags_of_fast_math(u32 mode) {
  if ((mode & spv::FPFastMathModeFastMask) != 0) return ir::kAllLiberties;
  if ((mode & kFPFastMathModeAllowContractMask) == 0) return ir::kPrecise;
  ir::Flags flags = 0;
  for (const LibertyRow& row : kLibertyRows)
    if ((mode & row.mask) == row.mask) flags |= row.flag;
  return flags;
}

constexpr u32 fast_math_of(ir::Flags flags) {
  if ((flags & ir::kPrecise) != 0) return 0;
  u32 mode = kFPFastMathModeAllowContractMask;
  for (const LibertyRow& row : kLibertyRows)
    if ((flags & row.flag) != 0) mode |= row.mask;
  return mode;
}

}  // namespace weft::spirv
