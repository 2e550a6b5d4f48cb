// Random images, and a way to run a shader on them.
#pragma once

#include <bit>
#include <random>

#include "image/host_image.h"
#include "support/run.h"

namespace weft::test {

class Dice {
 public:
  explicit Dice(u32 seed) : engine_(seed) {}
  u32 bits() { return engine_(); }
  /// Both ends are included.
  i32 between(i32 least, i32 most) { return least + static_cast<i32>(bits() % (most - least + 1)); }
  /// A multiple of 1 / `parts`, so that sums and small products of them are exact.
  float fraction(i32 least, i32 most, i32 parts) {
    return static_cast<float>(between(least * parts, most * parts)) / static_cast<float>(parts);
  }
  template <class Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(between(0, static_cast<i32>(last)));
  }

 private:
  std::mt19937 engine_;
};

inline constexpr abi::Sampler kTrilinear{abi::Filter::Linear, abi::Filter::Linear, abi::Filter::Linear};

inline image::Texel texel_of(const std::array<float, 4>& color) { return std::bit_cast<image::Texel>(color); }
inline std::array<float, 4> color_of(const image::Texel& texel) { return std::bit_cast<std::array<float, 4>>(texel); }

/// Any bits where the format is of integers, and otherwise numbers from -1 to 1. What lies between texels is junk.
inline image::HostImage random_image(const image::Image& shape, Dice& dice) {
  image::HostImage image(shape);
  for (std::byte& byte : image.contents()) byte = static_cast<std::byte>(dice.bits());
  const auto number = [&] { return dice.fraction(-1, 1, 1 << 12); };
  for (u32 layer = 0; layer < shape.layers; ++layer) {
    for (u32 level = 0; level < shape.levels; ++level) {
      const image::Extent size = image.level_extent(level);
      for (u32 row = 0; shape.format->encoding >= image::Encoding::Float32 && row < size[1] * size[2]; ++row)
        for (u32 x = 0; x < size[0]; ++x)
          encode_texel(*shape.format, texel_of({number(), number(), number(), number()}),
                       image.texel(level, layer, {x, row, 0}));
      if (shape.margin == abi::Margin::Repeating) image.repeat_into_margin(level, layer, {}, size);
    }
  }
  return image;
}

/// Gives the bindings after the dispatch's buffers to `views`, and to `samplers` if there are any.
inline Dispatch with_images(Dispatch dispatch, std::span<const abi::ImageView> views,
                            std::span<const abi::Sampler> samplers = {}) {
  const size_t first = dispatch.buffers.size();
  dispatch.buffers.resize(first + views.size());
  dispatch.adjust = [=](abi::Launch&, std::span<abi::Descriptor> descriptors) {
    for (size_t i = 0; i < views.size(); ++i)
      descriptors[first + i] = {.image = &views[i], .sampler = samplers.empty() ? &abi::kDefaultSampler : &samplers[i]};
  };
  return dispatch;
}

}  // namespace weft::test
