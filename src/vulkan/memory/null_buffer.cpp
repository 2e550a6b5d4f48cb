#include "vulkan/memory/null_buffer.h"

#include <sys/mman.h>

#include <atomic>

namespace weft::vulkan {
namespace {

constexpr u64 kPaddingBytes = 2 * abi::kMaxBufferBytes;
std::atomic<void*> mapped_padding = nullptr;

/// Offsets are signed words, so this gives the middle. It gives null where the system has no addresses to spare.
std::byte* map_padding() {
  void* start =
      mmap(nullptr, kPaddingBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  madvise(start, kPaddingBytes, MADV_DONTDUMP);
  madvise(start, kPaddingBytes, MADV_NOHUGEPAGE);
  mapped_padding = start;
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

void forget_null_buffer_writes() {
  if (void* start = mapped_padding) madvise(start, kPaddingBytes, MADV_DONTNEED);
}

}  // namespace weft::vulkan
