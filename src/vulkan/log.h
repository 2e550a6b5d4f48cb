// Lines on standard error, as WEFT_LOG asks.
#pragma once

#include <fmt/core.h>

#include "base/id.h"

namespace weft::vulkan {

/// Each includes those before it.
enum class LogLevel : u8 {
  Quiet,
  Faults,     ///< What no VkResult can explain: a refused shader, a bad setting, a lost device. The default.
  Failures,   ///< Why any call failed.
  Pipelines,  ///< Each pipeline as it is compiled.
  Times,      ///< The time spent in each compute pipeline and each pass, when the program ends.
};

/// Takes the level from WEFT_LOG.
void read_log_level();
bool logs(LogLevel level);

void write_log(fmt::string_view format, fmt::format_args args) noexcept;

template <class... Args>
void log(LogLevel level, fmt::format_string<Args...> format, Args&&... args) noexcept {
  if (logs(level)) write_log(format, fmt::make_format_args(args...));
}

}  // namespace weft::vulkan
