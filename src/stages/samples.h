// Where a pixel's samples lie: Vulkan's standard places.
#pragma once

#include <array>
#include <bit>

#include "base/id.h"

namespace weft::stages {

inline constexpr u32 kSubpixelBits = 8;
inline constexpr i32 kSubpixels = 1 << kSubpixelBits;
inline constexpr u32 kMaxSamples = 8;

constexpr bool is_sample_count(u32 samples) { return std::has_single_bit(samples) && samples <= kMaxSamples; }

/// A place or a step in window space.
template <class V>
struct Pair {
  V x, y;
};

inline constexpr i32 kSampleGrid = 16;  ///< Samples lie on a grid of so many steps to a pixel.

/// In subpixels from the pixel's centre.
constexpr Pair<i32> sample_offset(u32 sample, u32 samples) {
  // clang-format off
  constexpr std::array<Pair<i32>, 2 * kMaxSamples - 1> kSteps{{
      {0, 0},
      {4, 4}, {-4, -4},
      {-2, -6}, {6, -2}, {-6, 2}, {2, 6},
      {1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {-7, -1}, {3, 7}, {7, -7}}};
  // clang-format on
  const auto [x, y] = kSteps[samples - 1 + sample];
  return {x * (kSubpixels / kSampleGrid), y * (kSubpixels / kSampleGrid)};
}

/// How far the farthest lies from the centre along either axis, in subpixels.
constexpr i32 sample_reach(u32 samples) { return kSubpixels / 2 - kSubpixels / 2 / static_cast<i32>(samples); }

}  // namespace weft::stages
