// Memory between two unmapped pages, so that a stray access is seen.
#pragma once

#include <cstddef>
#include <span>

namespace weft::test {

class Guarded {
 public:
  /// The bytes touch the page after them, or with `guards_start` the one before. They start as junk.
  Guarded(size_t size, bool guards_start);
  ~Guarded();
  Guarded(const Guarded&) = delete;
  void operator=(const Guarded&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }
  /// Whether the gap between the bytes and the other page is as it was.
  bool is_intact() const;

 private:
  std::span<std::byte> mapping_, bytes_, gap_;
};

}  // namespace weft::test
