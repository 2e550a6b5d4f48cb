#include "cli/files.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <optional>

#include "base/fail.h"
#include "base/output_file.h"
#include "cli/command.h"

namespace weft::cli {
namespace {

/// Puts off the signals that would end the process until the end of its scope. Blocking them would not do, since
/// the pool's threads could still take them.
class DeferredSignals {
 public:
  DeferredSignals() {
    for (size_t i = 0; i < kSignals.size(); ++i) {
      old_[i] = std::signal(kSignals[i], [](int signal) { pending_ = signal; });
      if (old_[i] == SIG_IGN) std::signal(kSignals[i], SIG_IGN);
    }
  }

  ~DeferredSignals() {
    for (size_t i = 0; i < kSignals.size(); ++i) std::signal(kSignals[i], old_[i]);
    if (const int signal = pending_.exchange(0)) std::raise(signal);
  }

 private:
  static constexpr std::array kSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
  static inline std::atomic<int> pending_;
  std::array<void (*)(int), kSignals.size()> old_{};
};

}  // namespace

void check_writable(const std::string& path) { const OutputFile checked(path); }

void write_file(const std::string& path, std::string_view bytes) {
  const OutputFile file(path);
  std::optional<DeferredSignals> signals;  // which would leave the draft behind
  if (file.is_replaced()) signals.emplace();
  file.write(bytes);
}

bool is_same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (fs::exists(a, missing)) return fs::is_regular_file(a, missing) && fs::equivalent(a, b, missing);
  return fs::weakly_canonical(fs::absolute(a, missing), missing) ==
         fs::weakly_canonical(fs::absolute(b, missing), missing);
}

void check_apart(const std::string& output, const std::string& source) {
  if (output != "-" && is_same_file(output, source))
    fail_invalid("writing {} would replace the source {}", output, source);
}

void fail_from_signal(std::string_view message) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(kFailure);
}

}  // namespace weft::cli
