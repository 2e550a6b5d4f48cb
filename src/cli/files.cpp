#include "cli/files.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <random>

#include "cli/command.h"
#include "ir/fail.h"

namespace weft::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_writing(const std::string& path, int error) {
  fail_invalid("cannot write {}: {}", path, std::strerror(error));
}

/// Returns 0, or the error's number.
int write_in_place(const fs::path& path, const char* mode, std::string_view bytes) {
  FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return errno;
  const int error = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() ? 0 : errno;
  return std::fclose(file) == 0 ? error : errno;
}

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

  static bool has_come() { return pending_ != 0; }

 private:
  static constexpr std::array kSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
  static inline std::atomic<int> pending_;
  std::array<void (*)(int), kSignals.size()> old_{};
};

/// Writes a draft beside `target` and renames it. Returns 0, or the error's number.
int replace_file(const fs::path& target, const fs::file_status& old, std::string_view bytes) {
  const DeferredSignals signals;
  // Not the process's id, which is the same in every container.
  const fs::path draft = target.parent_path() / fmt::format(".weft-{:08x}.tmp", std::random_device()());
  std::error_code ignored;
  int error = write_in_place(draft, "wbx", bytes);
  if (error == 0 && DeferredSignals::has_come()) error = EINTR;
  if (error == 0 && fs::exists(old)) fs::permissions(draft, old.permissions(), ignored);
  if (error == 0 && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) fs::remove(draft, ignored);
  return error;
}

/// Standard output may lead to a file that the shell has open, which must not be replaced.
bool is_standard_output(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

}  // namespace

void check_writable(const std::string& path) {
  if (is_standard_output(path)) return;
  const auto check = [&](const fs::path& needed) {
    if (access(needed.c_str(), W_OK) != 0) fail_writing(path, errno);
  };
  std::error_code missing;
  const fs::file_status old = fs::status(path, missing);
  if (fs::is_directory(old)) fail_writing(path, EISDIR);
  if (fs::exists(old)) check(path);
  if (!fs::is_other(old)) check((fs::exists(old) ? fs::canonical(path) : fs::path(path)).remove_filename() / ".");
}

void write_file(const std::string& path, std::string_view bytes) {
  if (is_standard_output(path)) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) fail_writing("the output", errno);
    return;
  }
  check_writable(path);
  std::error_code missing;
  const fs::file_status old = fs::status(path, missing);
  // A device or a pipe cannot be replaced.
  const int error = fs::is_other(old)
                        ? write_in_place(path, "wb", bytes)
                        : replace_file(fs::exists(old) ? fs::canonical(path) : fs::path(path), old, bytes);
  if (error != 0) fail_writing(path, error);
}

void fail_from_signal(std::string_view message) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(kFailure);
}

}  // namespace weft::cli
