// A kernel describes its own dispatch in `//!` lines:
//
//   //! groups X Y Z
//   //! push u32:1024 f32:0.5               push constants, in order
//   //! buffer f32 COUNT uniform LOW HIGH   bindings 0, 1, ... in order. The types are u32, f32 and f64, and
//   //! buffer u32 COUNT below N            the other contents `bits` and `zero`. A final `count N` binds it as an
//                                           array of N equal parts
//   //! texture FORMAT SIDE [WORD...]       the bindings after the buffers. The formats are r8, rgba8, srgb, rgba16f
//   and
//                                           depth; the words cube, volume, clamp, mipmap, `anisotropy N` and `count N`
//   //! check BINDING TOLERANCE [SHARE]     a relative tolerance, which SHARE of the values may exceed
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "texture.h"

struct BufferPlan {
  enum class Type { U32, F32, F64 };
  Type type = Type::U32;
  std::size_t count = 0;
  std::uint32_t parts = 1;   ///< Descriptors that share it equally.
  double low = 0, high = 0;  ///< Its values are spread evenly between these.

  std::size_t bytes() const { return count * (type == Type::F64 ? 8 : 4); }
  /// The same every time, for one seed.
  void fill(void* memory, std::uint32_t seed) const;
  double at(const void* memory, std::size_t index) const;
};

struct OutputCheck {
  std::size_t binding = 0;
  double tolerance = 0, share = 0;
};

struct Kernel {
  /// Compiles it with glslangValidator, by way of `scratch_file`.
  Kernel(const std::filesystem::path& source, const std::string& scratch_file);

  /// Each is the checked buffers, one after another.
  bool agrees(std::span<const char> actual, std::span<const char> expected) const;

  std::vector<char> spirv;
  std::array<std::uint32_t, 3> groups{1, 1, 1};
  std::vector<std::uint32_t> push;
  std::vector<BufferPlan> buffers;
  std::vector<TexturePlan> textures;
  std::vector<OutputCheck> checks;
};

std::vector<char> read_file(const std::string& path);
