// The habits of Vulkan's parameters: pNext chains, counted arrays, and lists that are asked for twice.
#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "base/id.h"

namespace weft::vulkan {

/// The structure of this type in a pNext chain, or null.
template <class T>
const T* find_in_chain(const void* chain, VkStructureType type) {
  for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link; link = link->pNext)
    if (link->sType == type) return reinterpret_cast<const T*>(link);
  return nullptr;
}

template <class T>
T* find_in_chain(void* chain, VkStructureType type) {
  return const_cast<T*>(find_in_chain<T>(static_cast<const void*>(chain), type));
}

/// Answers a call that lists things: with no array it gives the count, and otherwise `fill(item, index)` for as many
/// as fit.
template <class T, class Fill>
VkResult list(size_t available, u32* count, T* items, Fill fill) {
  *count = static_cast<u32>(items ? std::min<size_t>(*count, available) : available);
  for (u32 i = 0; items && i < *count; ++i) fill(items[i], i);
  return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

template <size_t N>
constexpr void set_text(char (&field)[N], std::string_view text) {
  field[text.copy(field, N - 1)] = '\0';
}

}  // namespace weft::vulkan
