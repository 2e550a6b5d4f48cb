#pragma once

#include <cstddef>

namespace weft::vulkan {

/// Zeroed pages that another process can map, given their file.
class SharedMemory {
 public:
  explicit SharedMemory(size_t size);
  ~SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  int file() const { return file_; }
  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  int file_;
  std::byte* data_ = nullptr;
  size_t size_;
};

}  // namespace weft::vulkan
