#include "cli/files.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <memory>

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

}  // namespace

std::string read_file(const std::string& path, u64 most_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) fail_invalid("cannot read {}: {}", path, std::strerror(errno));
  const auto check_size = [&](u64 size) {
    if (size > most_bytes) fail_limit("{} is past the limit of {} MiB", path, most_bytes >> 20);
  };
  std::string bytes;
  std::error_code has_no_size;
  if (const u64 size = fs::file_size(path, has_no_size); !has_no_size) {
    check_size(size);
    bytes.reserve(size);
  }
  std::array<char, 1 << 16> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_size(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail_invalid("cannot read {}: {}", path, std::strerror(errno));
  return bytes;
}

void check_writable(const std::string& path) {
  if (path == "-") return;
  std::error_code missing;
  if (fs::is_directory(path, missing)) fail_writing(path, EISDIR);
  const fs::path needed = fs::exists(path, missing) ? fs::path(path) : fs::path(path).remove_filename() / ".";
  if (access(needed.c_str(), W_OK) != 0) fail_writing(path, errno);
}

void write_file(const std::string& path, std::string_view bytes) {
  if (path == "-") {
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) fail_writing("the output", errno);
    return;
  }
  check_writable(path);
  std::error_code missing;
  const fs::file_status old = fs::status(path, missing);
  if (fs::is_other(old)) {  // A device or a pipe cannot be replaced.
    if (const int error = write_in_place(path, "wb", bytes)) fail_writing(path, error);
    return;
  }
  const fs::path target = fs::exists(old) ? fs::canonical(path) : fs::path(path);
  const fs::path draft = target.parent_path() / fmt::format(".weft-{}.tmp", getpid());
  int error = write_in_place(draft, "wbx", bytes);
  if (error == 0 && fs::exists(old)) fs::permissions(draft, old.permissions(), missing);
  if (error == 0 && std::rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error == 0) return;
  fs::remove(draft, missing);
  fail_writing(path, error);
}

bool has_extension(std::string_view path, std::string_view extension) {
  const auto is_same = [](char lower, unsigned char any) { return lower == std::tolower(any); };
  return path.size() >= extension.size() && std::equal(extension.rbegin(), extension.rend(), path.rbegin(), is_same);
}

}  // namespace weft::cli
