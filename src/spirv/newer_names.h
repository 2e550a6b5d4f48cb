// Names that are newer than the oldest SPIRV-Headers that Weft builds with. Headers that have them check them.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

#include "base/id.h"

namespace weft::spirv {

// An enumerator cannot be tested for by the preprocessor, but a dependent name can be by the compiler.
#define WEFT_NEWER_NAME(Enum, name, number)                                               \
  inline constexpr u32 k##name = number;                                                  \
  static_assert(                                                                          \
      []<class E>(E) {                                                                    \
        if constexpr (requires { E::name; }) return static_cast<u32>(E::name) == k##name; \
        return true;                                                                      \
      }(spv::Enum{}),                                                                     \
      "SPIRV-Headers has another number for " #name);

WEFT_NEWER_NAME(Op, OpExtInstWithForwardRefsKHR, 4433)
WEFT_NEWER_NAME(Op, OpConstantCompositeReplicateEXT, 4461)
WEFT_NEWER_NAME(Op, OpSpecConstantCompositeReplicateEXT, 4462)
WEFT_NEWER_NAME(Op, OpCompositeConstructReplicateEXT, 4463)
WEFT_NEWER_NAME(Op, OpGroupNonUniformQuadAllKHR, 5110)
WEFT_NEWER_NAME(Op, OpGroupNonUniformQuadAnyKHR, 5111)
WEFT_NEWER_NAME(Capability, CapabilityQuadControlKHR, 5087)
WEFT_NEWER_NAME(Capability, CapabilityReplicatedCompositesEXT, 6024)
WEFT_NEWER_NAME(Capability, CapabilityFloatControls2, 6029)
WEFT_NEWER_NAME(ExecutionMode, ExecutionModeQuadDerivativesKHR, 5088)
WEFT_NEWER_NAME(ExecutionMode, ExecutionModeRequireFullQuadsKHR, 5089)
WEFT_NEWER_NAME(ExecutionMode, ExecutionModeMaximallyReconvergesKHR, 6023)
WEFT_NEWER_NAME(ExecutionMode, ExecutionModeFPFastMathDefault, 6028)
WEFT_NEWER_NAME(FPFastMathModeMask, FPFastMathModeAllowContractMask, 0x10000)
WEFT_NEWER_NAME(FPFastMathModeMask, FPFastMathModeAllowReassocMask, 0x20000)
WEFT_NEWER_NAME(FPFastMathModeMask, FPFastMathModeAllowTransformMask, 0x40000)

#undef WEFT_NEWER_NAME

/// Each of the newer opcodes has a result and its type.
constexpr bool is_newer_opcode(u32 opcode) {
  return opcode == kOpExtInstWithForwardRefsKHR || opcode == kOpGroupNonUniformQuadAllKHR ||
         opcode == kOpGroupNonUniformQuadAnyKHR ||
         (opcode >= kOpConstantCompositeReplicateEXT && opcode <= kOpCompositeConstructReplicateEXT);
}

}  // namespace weft::spirv
