// An image that owns its texels.
#pragma once

#include <memory>

#include "image/image.h"

namespace weft::image {

class HostImage : public Image {
 public:
  /// Starts as zeros. Refuses a shape that is empty or past the limits.
  explicit HostImage(const Image& shape);

  std::span<std::byte> contents() const { return {data, bytes()}; }
  /// A copy in another format, and with another count of levels, all made from the first.
  HostImage converted(const Format& new_format, u32 level_count = 1) const;

 private:
  std::unique_ptr<std::byte[]> storage_;
};

}  // namespace weft::image
