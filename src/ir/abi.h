// What a running kernel is given. Compiled code and the interpreter both read these bytes.
#pragma once

#include <array>
#include <cstddef>

#include "ir/id.h"

namespace weft::abi {

struct ImageView;
struct Sampler;
/// What an empty descriptor names. The image reads as zeros, has no size and takes no writes.
extern const ImageView kNullImage;
extern const Sampler kDefaultSampler;

inline constexpr u32 kMaxPushBytes = 256;
inline constexpr u64 kMaxBufferBytes = u64{1} << 31;  ///< So that an offset fits a signed word.

struct Descriptor {
  std::byte* data = nullptr;  ///< Of a buffer.
  u32 size = 0;
  u32 padding = 0;
  const ImageView* image = &kNullImage;  ///< Texel buffers too.
  const Sampler* sampler = &kDefaultSampler;
};

/// The descriptors of one variable: several where it is an array of resources.
struct Binding {
  const Descriptor* descriptors = nullptr;
  u32 count = 0;
};

struct Launch {
  const Binding* bindings = nullptr;  ///< Indexed by ir::VariableId.
  std::array<u32, 3> group_count{};
  std::array<u32, 3> first_group{};
  std::byte* debug = nullptr;  ///< The area that printing and time limits use, for a kernel that has them.
  const void* work = nullptr;  ///< For a graphics stage or routine, the vertices, primitives or fragments to work on.
  alignas(16) std::array<std::byte, kMaxPushBytes> push{};
};

}  // namespace weft::abi
