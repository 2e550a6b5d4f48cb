#include "base/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

namespace weft {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

std::byte* map_pages(size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(start);
}

/// Only an aligned range can be a huge page, so this maps too much and gives back both ends.
std::byte* map_huge_pages(size_t size) {
  std::byte* start = map_pages(size + kHugePage);
  const size_t head = -reinterpret_cast<std::uintptr_t>(start) % kHugePage;
  if (head > 0) munmap(start, head);
  munmap(start + head + size, kHugePage - head);
  madvise(start + head, size, MADV_HUGEPAGE);
  return start + head;
}

}  // namespace

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

Pages::Pages(size_t size) {
  if (size > PTRDIFF_MAX) throw std::bad_alloc();
  size_ = size + -size % page_size();
  if (size_ > 0) data_ = size_ < kHugePage ? map_pages(size_) : map_huge_pages(size_);
}

Pages::~Pages() {
  if (data_) munmap(data_, size_);
}

}  // namespace weft
