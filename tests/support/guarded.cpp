#include "support/guarded.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <new>

namespace weft::test {
namespace {

constexpr int kJunk = 0xa5;

}  // namespace

Guarded::Guarded(size_t size, bool guards_start) {
  const size_t page = sysconf(_SC_PAGESIZE), mapped = (size + page - 1) / page * page;
  void* start = mmap(nullptr, mapped + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mapping_ = {static_cast<std::byte*>(start), mapped + 2 * page};
  const std::span<std::byte> inside = mapping_.subspan(page, mapped);
  mprotect(inside.data(), mapped, PROT_READ | PROT_WRITE);
  std::memset(inside.data(), kJunk, mapped);
  bytes_ = guards_start ? inside.first(size) : inside.last(size);
  gap_ = guards_start ? inside.last(mapped - size) : inside.first(mapped - size);
}

Guarded::~Guarded() { munmap(mapping_.data(), mapping_.size()); }

bool Guarded::is_intact() const {
  return gap_.empty() ||
         (gap_[0] == std::byte{kJunk} && std::memcmp(gap_.data(), gap_.data() + 1, gap_.size() - 1) == 0);
}

}  // namespace weft::test
