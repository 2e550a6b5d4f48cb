#include "vulkan/null_buffer.h"

#include <sys/mman.h>

namespace weft::vulkan {
namespace {

/// Offsets are signed words, so this gives the middle. It gives null where the system has no addresses to spare.
std::byte* map_padding() {
  constexpr u64 kBytes = 2 * abi::kMaxBufferBytes;
  void* start = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  madvise(start, kBytes, MADV_DONTDUMP);
  return static_cast<std::byte*>(start) + abi::kMaxBufferBytes;
}

}  // namespace

void pad_null_buffers(std::span<abi::Descriptor> descriptors) {
  for (abi::Descriptor& descriptor : descriptors) {
    if (descriptor.data) continue;
    static std::byte* const padding = map_padding();
    descriptor.data = padding;
  }
}

}  // namespace weft::vulkan
