#include "base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <random>

#include "base/fail.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

// These return 0, or the error's number.

int write_to_descriptor(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(written);
  }
  return 0;
}

int write_to_path(const fs::path& path, int flags, std::string_view bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, 0666);
  if (file < 0) return errno;
  const int error = write_to_descriptor(file, bytes);
  return close(file) == 0 || error != 0 ? error : errno;
}

int replace_by_draft(const fs::path& target, std::string_view bytes) {
  // Not the process's id, which is the same in every container.
  const fs::path draft = target.parent_path() / fmt::format(".weft-{:08x}.tmp", std::random_device()());
  std::error_code ignored;
  const fs::file_status old = fs::status(target, ignored);
  int error = write_to_path(draft, O_CREAT | O_EXCL, bytes);
  if (error == 0 && fs::exists(old)) fs::permissions(draft, old.permissions(), ignored);
  if (error == 0 && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) fs::remove(draft, ignored);
  return error;
}

bool is_open_as(const fs::path& path, int descriptor) {
  struct stat named {
  }, opened{};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_dev == opened.st_dev &&
         named.st_ino == opened.st_ino;
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)), target_(path_) {
  if (path_ == "-") descriptor_ = STDOUT_FILENO;
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO})
    if (descriptor_ < 0 && is_open_as(target_, standard)) descriptor_ = standard;
  if (descriptor_ < 0) follow_links();
  if (descriptor_ >= 0) {
    kind_ = Kind::Open;
    const int flags = fcntl(descriptor_, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) fail(EBADF);
    return;
  }

  std::error_code missing;
  const fs::file_status old = fs::status(target_, missing);
  if (fs::is_directory(old)) fail(EISDIR);
  if (fs::is_other(old)) kind_ = Kind::Special;
  if (fs::exists(old) && access(target_.c_str(), W_OK) != 0) fail(errno);
  if (kind_ == Kind::Ordinary && access((target_.parent_path() / ".").c_str(), W_OK) != 0) fail(errno);
}

// One link at a time, since the last may lead to nothing yet, and one in /proc stands for an open file.
void OutputFile::follow_links() {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int count = 0; count < kMostLinks; ++count) {
    const fs::path folder = fs::canonical(target_.parent_path() / ".", ignored);
    if (folder.native().starts_with("/proc/") && folder.filename() == "fd") {
      const std::string name = target_.filename();
      int number = -1;
      std::from_chars(name.data(), name.data() + name.size(), number);
      if (is_open_as(target_, number)) descriptor_ = number;
      kind_ = Kind::Special;
      return;
    }
    if (!fs::is_symlink(target_, ignored)) return;
    target_ = target_.parent_path() / fs::read_symlink(target_, ignored);
  }
  fail(ELOOP);
}

void OutputFile::fail(int error) const {
  fail_invalid("cannot write {}: {}", path_ == "-" ? "the output" : path_, std::strerror(error));
}

void OutputFile::write(std::string_view bytes) const {
  if (kind_ == Kind::Open) std::fflush(stdout);  // What was printed earlier comes first.
  const int error = kind_ == Kind::Open      ? write_to_descriptor(descriptor_, bytes)
                    : kind_ == Kind::Special ? write_to_path(target_, O_APPEND, bytes)
                                             : replace_by_draft(target_, bytes);
  if (error != 0) fail(error);
}

}  // namespace weft
