// Shader files.
#include <cstring>

#include "glsl/compile.h"
#include "ir/fail.h"
#include "spirv/binary.h"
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
  for (const char* stage : {".geom", ".tesc", ".tese", ".mesh", ".task", ".rgen"})
    if (has_extension(path, stage)) fail_unsupported("{}: the stage must be compute, vertex or fragment", path);
}

/// The validator's time grows as the square of a module's size, and as the cube of its nesting.
bool is_quick_to_validate(std::span<const u32> words) {
  constexpr size_t kMostBytes = size_t{128} << 10, kMostNesting = 32;
  if (words.size_bytes() > kMostBytes) return false;
  const spirv::Binary binary(words);
  std::vector<u32> merges;
  for (u32 offset = spirv::kHeaderWords; offset < binary.size(); offset += binary.at(offset).size()) {
    const spirv::Instruction instruction = binary.at(offset);
    if (instruction.size() < 2) continue;
    const u32 opcode = instruction.opcode();
    if (opcode == spv::OpSelectionMerge || opcode == spv::OpLoopMerge) merges.push_back(instruction[1]);
    if (opcode == spv::OpLabel) std::erase(merges, instruction[1]);
    if (merges.size() > kMostNesting) return false;
  }
  return true;
}

}  // namespace

std::optional<ir::Stage> stage_of(const std::string& path) {
  constexpr std::string_view kGlsl = ".glsl";
  const std::string_view name(path.data(), path.size() - (has_extension(path, kGlsl) ? kGlsl.size() : 0));
  if (has_extension(name, ".comp")) return ir::Stage::Compute;
  if (has_extension(name, ".vert")) return ir::Stage::Vertex;
  if (has_extension(name, ".frag")) return ir::Stage::Fragment;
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
    // The validator would give only the number of a capability that is newer than it is.
    spirv::check_capabilities(words);
    if (options.validates ? *options.validates : is_quick_to_validate(words)) validate(words);
  } catch (const Error& error) {
    throw Error(error.kind(), path + ": " + error.what());
  }
  return words;
}

}  // namespace weft::glsl
