#include "glsl/files.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/fail.h"

namespace weft::glsl {

std::string read_file(const std::string& path, u64 most_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) fail_invalid("cannot read {}: {}", path, std::strerror(errno));
  const auto check_size = [&](u64 size) {
    if (size > most_bytes) fail_limit("{} is past the limit of {} MiB", path, most_bytes >> 20);
  };
  std::string bytes;
  std::error_code has_no_size;
  if (const u64 size = std::filesystem::file_size(path, has_no_size); !has_no_size) {
    check_size(size);
    bytes.reserve(size);
  }
  std::array<char, 1 << 14> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_size(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail_invalid("cannot read {}: {}", path, std::strerror(errno));
  return bytes;
}

std::string_view utf8_text(std::string_view bytes, std::string_view path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    fail_invalid("{}: the file is UTF-16; save it as UTF-8", path);
  if (const size_t at = bytes.find('\0'); at != std::string_view::npos)
    fail_invalid("{}: expected UTF-8 text, but byte {} is zero", path, at);
  return bytes.substr(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

bool has_extension(std::string_view path, std::string_view extension) {
  const auto is_same = [](char lower, unsigned char any) { return lower == std::tolower(any); };
  return path.size() >= extension.size() && std::equal(extension.rbegin(), extension.rend(), path.rbegin(), is_same);
}

}  // namespace weft::glsl
