#pragma once

#include <span>

#include "vulkan/object.h"

namespace weft::vulkan {

struct Buffer {
  u64 size = 0;
  bool is_tracked = false;    ///< Whether it belongs in Device::addressable.
  std::byte* data = nullptr;  ///< Once memory is bound.

  /// `length` may be VK_WHOLE_SIZE.
  std::span<std::byte> range(u64 offset, u64 length) const {
    return {data + offset, length == VK_WHOLE_SIZE ? size - offset : length};
  }
};

}  // namespace weft::vulkan
