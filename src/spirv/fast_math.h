// FPFastMathMode masks, and the IR's flags that they stand for.
#pragma once

#include "ir/function.h"
#include "spirv/instruction.h"

namespace weft::spirv {

inline constexpr u32 kAllowContract = 0x10000, kAllowReassociation = 0x20000, kAllowTransform = 0x40000;

struct LibertyRow {
  ir::Flag flag;
  u32 mask;
};

inline constexpr LibertyRow kLibertyRows[] = {
    {ir::kNoNan, spv::FPFastMathModeNotNaNMask},
    {ir::kNoInf, spv::FPFastMathModeNotInfMask},
    {ir::kNoSignedZero, spv::FPFastMathModeNSZMask},
    {ir::kRealAlgebra, kAllowReassociation | kAllowTransform},
};

constexpr ir::Flags flags_of_fast_math(u32 mode) {
  if ((mode & spv::FPFastMathModeFastMask) != 0) return ir::kAllLiberties;
  if ((mode & kAllowContract) == 0) return ir::kPrecise;
  ir::Flags flags = 0;
  for (const LibertyRow& row : kLibertyRows)
    if ((mode & row.mask) == row.mask) flags |= row.flag;
  return flags;
}

constexpr u32 fast_math_of(ir::Flags flags) {
  if ((flags & ir::kPrecise) != 0) return 0;
  u32 mode = kAllowContract;
  for (const LibertyRow& row : kLibertyRows)
    if ((flags & row.flag) != 0) mode |= row.mask;
  return mode;
}

}  // namespace weft::spirv
