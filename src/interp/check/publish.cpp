#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "check/checker.h"

namespace weft::check {

void publish(const std::vector<Report>& reports) {
  if (reports.empty()) return;
  static std::mutex mutex;
  static auto& seen = *new std::vector<Report>;  // never destroyed: a queue may still be running at exit
  const std::lock_guard lock(mutex);
  for (const Report& report : reports)
    if (merge(seen, report)) std::fputs(to_text(report).c_str(), stderr);
  if (const char* path = std::getenv("WEFT_CHECK_LOG"); path != nullptr && *path != 0) append_to_log(path, reports);
}

}  // namespace weft::check
