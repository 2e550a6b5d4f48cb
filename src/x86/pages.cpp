#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <new>

#include "ir/fail.h"
#include "x86/stages.h"

namespace weft::x86 {

std::shared_ptr<const void> map_executable(std::span<const u8> bytes) {
  const size_t size = bytes.size();
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  std::shared_ptr<void> pages(start, [size](void* mapped) { munmap(mapped, size); });
  std::memcpy(start, bytes.data(), size);
  if (mprotect(start, size, PROT_READ | PROT_EXEC) != 0)
    fail_unsupported("this system does not let a program make memory executable: {}", std::strerror(errno));
  return pages;
}

}  // namespace weft::x86
