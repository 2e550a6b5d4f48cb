// What a descriptor can point at.
#pragma once

#include "ir/image.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct ImageView {
  abi::ImageView descriptor;
};

struct BufferView {
  abi::ImageView descriptor;
};

struct Sampler {
  abi::Sampler descriptor;
};

}  // namespace weft::vulkan
