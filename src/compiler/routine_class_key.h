// What of two descriptors chooses a sampling routine, in a form that is quick to compare.
#pragma once

#include <cstddef>
#include <cstring>

#include "image/image.h"

namespace weft::compiler {

/// The bytes of a sampler's modes, and of a view's class.
struct ClassKey {
  u64 first_modes = 0;
  u32 last_modes = 0;
  u32 view = 0;

  auto operator<=>(const ClassKey&) const = default;
};

inline ClassKey key_of(const abi::TexelClass& view, const abi::Sampler& sampler) {
  static_assert(offsetof(abi::Sampler, lod_bias) == offsetof(ClassKey, view) && sizeof view == sizeof(u32));
  ClassKey key;
  std::memcpy(&key.first_modes, &sampler, 8);
  std::memcpy(&key.last_modes, reinterpret_cast<const std::byte*>(&sampler) + 8, 4);
  std::memcpy(&key.view, &view, 4);
  return key;
}

}  // namespace weft::compiler
