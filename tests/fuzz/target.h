// A fuzz target defines take(). It may refuse its input with an error, but not with an internal one.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/fail.h"

namespace weft {

void take(std::string_view input);

}  // namespace weft

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is a program of one file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    weft::take({reinterpret_cast<const char*>(data), size});
  } catch (const weft::Error& error) {
    if (error.kind() == weft::Error::Kind::Internal) throw;
  }
  return 0;
}
