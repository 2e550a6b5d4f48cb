// What a descriptor can point at.
#pragma once

#include "vulkan/images/image.h"
#include "vulkan/images/view_heap.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct ImageView {
  /// The view's first level as an attachment, in the view's format. As Vulkan asks, it gives either aspect of an image
  /// with depth and stencil, whichever the view names. None where the image lacks the aspect.
  image::Surface surface(VkImageAspectFlagBits aspect) const;

  const Image* image;
  const image::Format* format;
  VkImageSubresourceRange range;  ///< With real counts. In a 2D view of a volume the layers are its slices.
  ViewHeap::Kept<abi::ImageView> descriptor;
};

struct BufferView {
  ViewHeap::Kept<abi::ImageView> descriptor;
};

struct Sampler {
  ViewHeap::Kept<abi::Sampler> descriptor;
};

}  // namespace weft::vulkan
