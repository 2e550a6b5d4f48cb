// Shader files.
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "glsl/compile.h"
#include "ir/fail.h"
#include "spirv/reader.h"

namespace weft::glsl {
namespace {

constexpr size_t kMaxFileBytes = size_t{4} * spirv::kMaxWords;

std::string lower_case_name(const std::string& path) {
  std::string name = std::filesystem::path(path).filename();
  std::transform(name.begin(), name.end(), name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

bool has_spirv_magic(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

std::vector<u32> words_of(std::string_view bytes, const std::string& path) {
  if (bytes.size() % 4 != 0) fail_invalid("{}: SPIR-V is whole words, but the file has {} bytes", path, bytes.size());
  std::vector<u32> words(bytes.size() / 4);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (bytes[0] == '\x07')
    for (u32& word : words) word = __builtin_bswap32(word);
  return words;
}

}  // namespace

std::string read_file(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) fail_invalid("cannot read {}: {}", path, std::strerror(errno));
  std::string bytes;
  std::array<char, 1 << 14> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    bytes.append(chunk.data(), count);
    if (bytes.size() > kMaxFileBytes) fail_limit("{} is past the limit of {} MiB", path, kMaxFileBytes >> 20);
  }
  if (std::ferror(file.get()) != 0) fail_invalid("cannot read {}: {}", path, std::strerror(errno));
  return bytes;
}

std::optional<ir::Stage> stage_of(const std::string& path) {
  std::string name = lower_case_name(path);
  if (name.ends_with(".glsl")) name.resize(name.size() - 5);
  if (name.ends_with(".comp")) return ir::Stage::Compute;
  if (name.ends_with(".vert")) return ir::Stage::Vertex;
  if (name.ends_with(".frag")) return ir::Stage::Fragment;
  return std::nullopt;
}

std::vector<u32> load(const std::string& path, Options options) {
  const std::string bytes = read_file(path);
  if (bytes.empty()) fail_invalid("{} is empty", path);
  const bool is_spirv = has_spirv_magic(bytes);
  if (!is_spirv && lower_case_name(path).ends_with(".spv"))
    fail_invalid("{} is not SPIR-V: it does not start with the magic number", path);

  options.path = path;
  options.stage = stage_of(path).value_or(options.stage);
  std::vector<u32> words = is_spirv ? words_of(bytes, path) : compile(bytes, options);
  try {
    // The validator would give only the number of a capability that is newer than it is.
    spirv::check_capabilities(words);
    if (options.validates) validate(words);
  } catch (const Error& error) {
    throw Error(error.kind(), path + ": " + error.what());
  }
  return words;
}

}  // namespace weft::glsl
