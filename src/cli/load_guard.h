// glslang and the validator have no limits of their own and cannot be cancelled. Forty lines of macros or structures
// that each double the last would take all of a machine's memory, or never end.
#pragma once

#include <csignal>
#include <string>
#include <vector>

#include "base/id.h"

namespace weft::cli {

struct LoadLimits {
  double cpu_seconds = 10;
  u32 mebibytes = 1024;
};

/// While one lives, the process ends with a message and kFailure if it passes a limit or overflows its stack.
/// It is for the main thread, before any other starts.
class LoadGuard {
 public:
  explicit LoadGuard(const std::string& path, const LoadLimits& limits = {});
  ~LoadGuard();
  LoadGuard(const LoadGuard&) = delete;
  void operator=(const LoadGuard&) = delete;

 private:
  static void on_tick(int signal);
  static void on_fault(int signal, siginfo_t* fault, void* context);

  // A signal handler may not allocate, so the messages are made first.
  std::string too_slow_, too_large_, too_deep_;
  long ticks_left_;
  long most_kibibytes_;
  uintptr_t stack_start_, stack_reach_;
  std::vector<char> handler_stack_;
  stack_t old_stack_{};
  struct sigaction old_tick_ {};
  struct sigaction old_fault_ {};
};

}  // namespace weft::cli
