#pragma once

#include <cstddef>

namespace weft {

/// Asks for each cache line of a range, which need not be mapped.
inline void prefetch(const void* start, size_t bytes) {
  constexpr size_t kLine = 64;
  const auto* const first = static_cast<const char*>(start);
  for (size_t at = 0; at < bytes; at += kLine) __builtin_prefetch(first + at);
  if (bytes != 0) __builtin_prefetch(first + bytes - 1);
}

}  // namespace weft
