// Random images, and a way to run a shader on them.
#pragma once

#include <bit>
#include <random>

#include "runtime/host_image.h"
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

inline ir::Texel texel_of(const std::array<float, 4>& color) { return std::bit_cast<ir::Texel>(color); }
inline std::array<float, 4> color_of(const ir::Texel& texel) { return std::bit_cast<std::array<float, 4>>(texel); }

/// Any bits where the format is of integers, and otherwise numbers from -1 to 1.
inline runtime::HostImage random_image(const ir::Image& shape, Dice& dice) {
  runtime::HostImage image(shape);
  for (std::byte& byte : image.contents()) byte = static_cast<std::byte>(dice.bits());
  if (shape.format->encoding < ir::Encoding::Float32) return image;
  const auto number = [&] { return dice.fraction(-1, 1, 1 << 12); };
  for (u64 at = 0; at < image.bytes(); at += shape.format->bytes)
    encode_texel(*shape.format, texel_of({number(), number(), number(), number()}), image.data + at);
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
