#include "vulkan/present/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "vulkan/failure.h"

namespace weft::vulkan {

SharedMemory::SharedMemory(size_t size) : file_(memfd_create("weft-swapchain", MFD_CLOEXEC)), size_(size) {
  const bool is_sized = file_ >= 0 && ftruncate(file_, static_cast<off_t>(size)) == 0;
  void* pages = is_sized ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0) : MAP_FAILED;
  if (pages == MAP_FAILED) {
    const int error = errno;
    if (file_ >= 0) close(file_);
    fail(VK_ERROR_OUT_OF_DEVICE_MEMORY, "the system would not share {} bytes: {}", size, std::strerror(error));
  }
  data_ = static_cast<std::byte*>(pages);
}

SharedMemory::~SharedMemory() {
  munmap(data_, size_);
  close(file_);
}

}  // namespace weft::vulkan
