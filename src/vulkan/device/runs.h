// Features and properties are each stated once, in one large structure. Every structure that a program can chain
// repeats a run of its members, so a table of runs answers them all.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstring>
#include <span>

#include "base/id.h"

namespace weft::vulkan {

struct Run {
  VkStructureType type;
  const char* name;  ///< Of the chained structure.
  size_t offset;     ///< In the chained structure.
  size_t own_offset;
  size_t bytes;
};

template <size_t kBytes, size_t kOwnBytes>
constexpr size_t same_length() {
  static_assert(kBytes == kOwnBytes, "the two structures lay this run out differently");
  return kBytes;
}

// The members from `first` to `last` of VkPhysicalDevice`Name`, which Own::part has too.
#define WEFT_RUN(Own, TYPE, Name, part, first, last)                                                             \
  Run {                                                                                                          \
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, "VkPhysicalDevice" #Name, offsetof(VkPhysicalDevice##Name, first), \
        offsetof(Own, part.first),                                                                               \
        same_length<offsetof(VkPhysicalDevice##Name, last) - offsetof(VkPhysicalDevice##Name, first),            \
                    offsetof(Own, part.last) - offsetof(Own, part.first)>() +                                    \
            sizeof(VkPhysicalDevice##Name::last)                                                                 \
  }

/// Fills the structures of a chain that `runs` knows, and leaves the others alone.
inline void fill_chain(void* chain, std::span<const Run> runs, const void* own) {
  for (auto* link = static_cast<VkBaseOutStructure*>(chain); link; link = link->pNext)
    for (const Run& run : runs)
      if (run.type == link->sType)
        std::memcpy(reinterpret_cast<std::byte*>(link) + run.offset,
                    static_cast<const std::byte*>(own) + run.own_offset, run.bytes);
}

}  // namespace weft::vulkan
