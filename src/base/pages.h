// Zeroed memory straight from the system, which costs nothing until it is touched.
#pragma once

#include <cstddef>
#include <utility>

namespace weft {

class Pages {
 public:
  Pages() = default;
  /// Asks for huge pages where there is room for one. Throws std::bad_alloc.
  explicit Pages(size_t size);
  ~Pages();
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

size_t page_size();

}  // namespace weft
