// Shader files.
#include <cstring>

#include "base/fail.h"
#include "glsl/compile.h"
#include "spirv/reader.h"

namespace weft::glsl {
namespace {

static_assert(kMaxShaderBytes == sizeof(u32) * spirv::kMaxWords);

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

/// glslang would take such a file for a compute shader, and report whatever it met first.
void check_names_glsl(const std::string& path) {
  if (has_extension(path, ".spv")) fail_invalid("{} is not SPIR-V: it does not start with the magic number", path);
  if (has_extension(path, ".spvasm")) fail_unsupported("{} is SPIR-V assembly: assemble it with spirv-as", path);
  for (const char* language : {".hlsl", ".wgsl", ".slang", ".metal", ".cl"})
    if (has_extension(path, language)) fail_unsupported("{} is not GLSL: compile it to SPIR-V first", path);
  for (const char* stage : {".mesh", ".task", ".rgen"})
    if (has_extension(path, stage)) fail_unsupported("{}: mesh, task and ray shaders are not supported", path);
}

}  // namespace

std::optional<ir::Stage> stage_of(const std::string& path) {
  constexpr std::string_view kGlsl = ".glsl";
  const std::string_view name(path.data(), path.size() - (has_extension(path, kGlsl) ? kGlsl.size() : 0));
  constexpr const char* kExtensions[ir::kStageCount] = {".comp", ".vert", ".tesc", ".tese", ".geom", ".frag"};
  for (u32 stage = 0; stage < ir::kStageCount; ++stage)
    if (has_extension(name, kExtensions[stage])) return static_cast<ir::Stage>(stage);
  return std::nullopt;
}

std::vector<u32> load(const std::string& path, Options options) {
  const std::string bytes = read_file(path);
  if (bytes.empty()) fail_invalid("{} is empty", path);
  const bool is_spirv = has_spirv_magic(bytes);
  if (!is_spirv) check_names_glsl(path);

  options.path = path;
  options.stage = stage_of(path).value_or(options.stage);
  std::vector<u32> words = is_spirv ? words_of(bytes, path) : compile(bytes, options);
  try {
    if (options.validates) validate(words);
  } catch (const Error& error) {
    throw Error(error.kind(), path + ": " + error.what());
  }
  return words;
}

}  // namespace weft::glsl
