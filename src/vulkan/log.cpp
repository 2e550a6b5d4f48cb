#include "vulkan/log.h"

#include <atomic>
#include <cstdio>

#include "runtime/settings.h"

namespace weft::vulkan {
namespace {

std::atomic<LogLevel> log_level = LogLevel::Faults;

LogLevel parse_log_level(std::string_view text) {
  if (text == "0" || text == "quiet") return LogLevel::Quiet;
  if (text == "1" || text == "failures") return LogLevel::Failures;
  if (text == "2" || text == "pipelines") return LogLevel::Pipelines;
  if (text == "3" || text == "times") return LogLevel::Times;
  write_log("WEFT_LOG is '{}', but must be quiet, failures, pipelines or times (0 to 3); failures are logged",
            fmt::make_format_args(text));
  return LogLevel::Failures;
}

}  // namespace

void read_log_level() {
  const auto text = runtime::setting("WEFT_LOG");
  log_level = text ? parse_log_level(*text) : LogLevel::Faults;
}

bool logs(LogLevel level) { return level <= log_level; }

void write_log(fmt::string_view format, fmt::format_args args) noexcept {
  try {
    std::fprintf(stderr, "weft: %s\n", fmt::vformat(format, args).c_str());
  } catch (const std::exception&) {
    std::fputs("weft: out of memory\n", stderr);
  }
}

}  // namespace weft::vulkan
