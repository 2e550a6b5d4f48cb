#include "compiler/perf_map.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace weft::compiler {

void name_for_perf(const u8* code, u32 bytes, std::string_view name) {
  static const char* const setting = std::getenv("WEFT_PERF_MAP");
  if (setting == nullptr || std::string_view(setting) != "1") return;
  // A name is the shader's own text, and the folder is everyone's.
  std::string line = fmt::format("{:x} {:x} weft:{}", reinterpret_cast<uintptr_t>(code), bytes, name);
  std::ranges::replace(line, '\n', ' ');
  line += '\n';
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t written = write(file, line.data(), line.size());
  close(file);
}

}  // namespace weft::compiler
