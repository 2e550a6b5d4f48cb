#include "cli/load_guard.h"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/time.h>

#include <atomic>

#include "cli/files.h"

namespace weft::cli {
namespace {

constexpr long kTickMicroseconds = 20'000;
constexpr size_t kHandlerStackBytes = size_t{64} << 10;

std::atomic<LoadGuard*> active_guard;

long peak_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/// How far below the stack's start an overflow can land.
uintptr_t stack_reach() {
  constexpr rlim_t kLargestFrame = 1 << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? 0 : limit.rlim_cur + kLargestFrame;
}

void tick_every(long microseconds) {
  const itimerval timer{.it_interval = {0, microseconds}, .it_value = {0, microseconds}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

std::string past_load_limit(const std::string& path, const std::string& limit) {
  return fmt::format("weft: {}: loading it is past the limit of {}; do its macros or types double at each level?\n",
                     path, limit);
}

}  // namespace

LoadGuard::LoadGuard(const std::string& path, const LoadLimits& limits)
    : too_slow_(past_load_limit(path, fmt::format("{} s", limits.cpu_seconds))),
      too_large_(past_load_limit(path, fmt::format("{} MiB", limits.mebibytes))),
      too_deep_(fmt::format("weft: {}: an expression is past the limit of the stack; split it up\n", path)),
      ticks_left_(static_cast<long>(limits.cpu_seconds * 1e6) / kTickMicroseconds),
      most_kibibytes_(peak_kibibytes() + 1024L * limits.mebibytes),
      stack_start_(reinterpret_cast<uintptr_t>(__builtin_frame_address(0))),
      stack_reach_(stack_reach()),
      handler_stack_(kHandlerStackBytes) {
  active_guard = this;
  const stack_t stack{.ss_sp = handler_stack_.data(), .ss_size = handler_stack_.size()};
  sigaltstack(&stack, &old_stack_);
  struct sigaction tick {};
  tick.sa_handler = on_tick;
  tick.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(SIGVTALRM, &tick, &old_tick_);
  struct sigaction fault {};
  fault.sa_sigaction = on_fault;
  fault.sa_flags = SA_ONSTACK | SA_SIGINFO;
  sigaction(SIGSEGV, &fault, &old_fault_);
  tick_every(kTickMicroseconds);
}

LoadGuard::~LoadGuard() {
  tick_every(0);
  sigaction(SIGSEGV, &old_fault_, nullptr);
  sigaction(SIGVTALRM, &old_tick_, nullptr);
  sigaltstack(&old_stack_, nullptr);
  active_guard = nullptr;
}

void LoadGuard::on_tick(int /*signal*/) {
  LoadGuard& guard = *active_guard;
  if (peak_kibibytes() > guard.most_kibibytes_) fail_from_signal(guard.too_large_);
  if (--guard.ticks_left_ < 0) fail_from_signal(guard.too_slow_);
}

void LoadGuard::on_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  const LoadGuard& guard = *active_guard;
  const uintptr_t depth = guard.stack_start_ - reinterpret_cast<uintptr_t>(fault->si_addr);
  if (depth < guard.stack_reach_) fail_from_signal(guard.too_deep_);
  // Any other fault happens again on returning, and is then what it would have been.
  sigaction(SIGSEGV, &guard.old_fault_, nullptr);
}

}  // namespace weft::cli
