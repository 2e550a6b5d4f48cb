// The limits that the driver both advertises and relies on.
#pragma once

#include "ir/abi.h"

namespace weft::vulkan {

inline constexpr u32 kQueueCount = 4;
inline constexpr u32 kMaxBoundSets = 32;
inline constexpr u32 kMaxSetDescriptors = 1 << 20;
inline constexpr u32 kMaxPushDescriptors = 256;
inline constexpr u32 kMaxInlineBlockBytes = 64 * 1024;
inline constexpr u64 kMaxAllocationBytes = abi::kMaxBufferBytes;
inline constexpr u32 kMemoryAlignment = 64;  ///< A cache line, so that no vector straddles two.

}  // namespace weft::vulkan
