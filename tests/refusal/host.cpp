#include "host.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

namespace weft::test {
namespace {

std::atomic<i64> requests = 0, first_refused = 0, refused_count = 0, blocks = 0;

bool grants() {
  const i64 number = requests++ - first_refused;
  return number < 0 || number >= refused_count;
}

void* take_block(size_t size, std::align_val_t alignment = {}) noexcept {
  void* block = nullptr;
  if (!grants() || posix_memalign(&block, std::max(static_cast<size_t>(alignment), sizeof block), size) != 0)
    return nullptr;
  ++blocks;
  return block;
}

void* or_throw(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

void give_back(void* block) noexcept {
  if (block != nullptr) --blocks;
  std::free(block);
}

}  // namespace

MemoryRefusal::MemoryRefusal(i64 granted, i64 count) {
  first_refused = requests + granted;
  refused_count = count;
}

MemoryRefusal::~MemoryRefusal() { refused_count = 0; }

bool MemoryRefusal::has_refused() { return requests > first_refused; }

// No address space has room for this stack.
ThreadRefusal::ThreadRefusal() {
  pthread_getattr_default_np(&usual_);
  pthread_attr_t huge;
  pthread_attr_init(&huge);
  pthread_attr_setstacksize(&huge, size_t{1} << 60);
  pthread_setattr_default_np(&huge);
  pthread_attr_destroy(&huge);
}

ThreadRefusal::~ThreadRefusal() {
  pthread_setattr_default_np(&usual_);
  pthread_attr_destroy(&usual_);
}

i64 live_blocks() { return blocks; }

}  // namespace weft::test

using weft::test::give_back, weft::test::or_throw, weft::test::take_block;

// The forms for arrays call these.
void* operator new(size_t size) { return or_throw(take_block(size)); }
void* operator new(size_t size, std::align_val_t alignment) { return or_throw(take_block(size, alignment)); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept { return take_block(size); }
void operator delete(void* block) noexcept { give_back(block); }
void operator delete(void* block, size_t /*size*/) noexcept { give_back(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { give_back(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { give_back(block); }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
void* mmap(void* start, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  if (weft::test::grants())
    return reinterpret_cast<void*>(syscall(SYS_mmap, start, size, protection, flags, file, offset));
  errno = ENOMEM;
  return MAP_FAILED;
}
