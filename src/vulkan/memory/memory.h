// There is one heap and one memory type, and it is everything at once: local, visible, coherent and cached.
#pragma once

#include <cstdlib>
#include <memory>

#include "base/pages.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct DeviceMemory {
  explicit DeviceMemory(const VkMemoryAllocateInfo& info);
  ~DeviceMemory();

  std::byte* data = nullptr;
  const u64 size;

 private:
  // At most one of these holds the bytes. Neither does where they are the program's own.
  std::unique_ptr<void, decltype(&std::free)> block_{nullptr, std::free};
  Pages pages_;
};

/// For a buffer or image of this size.
VkMemoryRequirements memory_requirements(u64 bytes);
void fill_memory_requirements(u64 bytes, VkMemoryRequirements2& out);

/// For a buffer or image. Its features are zero for a kind of handle that Weft lacks.
VkExternalMemoryProperties external_memory_properties(VkExternalMemoryHandleTypeFlagBits kind);

}  // namespace weft::vulkan
