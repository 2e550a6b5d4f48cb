// How far a program got with the driver, for `weft exec` to tell its user.
#pragma once

#include <string>

#include "base/id.h"

namespace weft::runtime {

enum class Usage : u8 {
  None,
  Listed,  ///< It asked what devices there are.
  Opened,  ///< It made a device.
  Ran,     ///< It dispatched or drew.
};

/// Names a file to which each process adds a digit when it gets further than before.
inline constexpr const char* kUsageLogVariable = "WEFT_USAGE_LOG";

/// One load, after the first time.
void note_usage(Usage usage) noexcept;

/// The furthest that any process got.
Usage read_usage_log(const std::string& path);

}  // namespace weft::runtime
