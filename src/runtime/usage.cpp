#include "runtime/usage.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>

namespace weft::runtime {

void note_usage(Usage usage) noexcept {
  static std::atomic<Usage> furthest = Usage::None;
  if (furthest.load(std::memory_order_relaxed) >= usage) return;
  furthest.store(usage, std::memory_order_relaxed);
  const char* path = std::getenv(kUsageLogVariable);
  const int file = path != nullptr ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (file < 0) return;
  const char digit = static_cast<char>('0' + static_cast<int>(usage));
  [[maybe_unused]] const ssize_t written = write(file, &digit, 1);
  close(file);
}

Usage read_usage_log(const std::string& path) {
  std::ifstream file(path);
  int furthest = 0;
  for (char digit = 0; file.get(digit);) furthest = std::max(furthest, digit - '0');
  return static_cast<Usage>(std::min(furthest, static_cast<int>(Usage::Ran)));
}

}  // namespace weft::runtime
