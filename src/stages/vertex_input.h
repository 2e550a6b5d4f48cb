// Where a vertex shader's inputs come from.
#pragma once

#include "image/format.h"

namespace weft::stages {

inline constexpr u32 kMaxVertexAttributes = 32;
inline constexpr u32 kMaxVertexBuffers = 32;

struct VertexAttribute {
  const image::Format* format = nullptr;  ///< Null where the location has none, and reads as (0, 0, 0, 1).
  u32 buffer = 0;
  u32 offset = 0;
  bool operator==(const VertexAttribute&) const = default;
};

struct VertexRate {
  bool is_per_instance = false;
  u32 divisor = 1;  ///< How many instances share an element, or 0 for all.
  bool operator==(const VertexRate&) const = default;
};

/// What is compiled into a vertex shader.
struct VertexInput {
  std::array<VertexAttribute, kMaxVertexAttributes> attributes;  ///< By location.
  std::array<VertexRate, kMaxVertexBuffers> rates;
  bool operator==(const VertexInput&) const = default;
};

/// An attribute that does not lie wholly within its buffer reads as if its bytes were zeros.
struct VertexBuffer {
  const std::byte* data = nullptr;
  u32 size = 0;  ///< At most abi::kMaxBufferBytes.
  u32 stride = 0;
};

using VertexBuffers = std::array<VertexBuffer, kMaxVertexBuffers>;

}  // namespace weft::stages
