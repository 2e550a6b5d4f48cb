// What a descriptor can point at.
#pragma once

#include "ir/image.h"
#include "vulkan/object.h"
#include "vulkan/view_heap.h"

namespace weft::vulkan {

struct ImageView {
  ViewHeap::Kept<abi::ImageView> descriptor;
};

struct BufferView {
  ViewHeap::Kept<abi::ImageView> descriptor;
};

struct Sampler {
  ViewHeap::Kept<abi::Sampler> descriptor;
};

}  // namespace weft::vulkan
