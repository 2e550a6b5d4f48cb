#include "glsl/compile.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <mutex>
#include <set>
#include <sstream>

#include "base/fail.h"
#include "glsl/directives.h"
#include "glsl/high_bytes.h"

namespace weft::glsl {
namespace {

constexpr size_t kMaxIncludeDepth = 64;
constexpr size_t kMaxIncludes = 10'000;
constexpr int kDefaultGlslVersion = 450;
constexpr u32 kSetOfLooseUniforms = 31;  // one that no shader uses

class FileIncluder : public glslang::TShader::Includer {
 public:
  explicit FileIncluder(std::span<const std::string> folders) : folders_(folders) {}

  // Where this finds nothing, glslang asks includeSystem().
  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    return open(std::filesystem::path(restore_high_bytes(includer)).parent_path() / restore_high_bytes(name), depth);
  }

  IncludeResult* includeSystem(const char* name, const char* /*includer*/, size_t depth) override {
    for (const std::string& folder : folders_)
      if (IncludeResult* result = open(std::filesystem::path(folder) / restore_high_bytes(name), depth)) return result;
    return nullptr;
  }

  void releaseInclude(IncludeResult* /*result*/) override {}

  /// No exception may pass through glslang, so the first one waits for this.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  IncludeResult* open(const std::filesystem::path& path, size_t depth) {
    std::error_code ignored;
    if (error_ || !std::filesystem::is_regular_file(path, ignored)) return nullptr;
    try {
      if (depth > kMaxIncludeDepth)
        fail_limit("{}: includes nest deeper than the limit of {}", path.string(), kMaxIncludeDepth);
      if (texts_.size() >= kMaxIncludes) fail_limit("{}: past the limit of {} includes", path.string(), kMaxIncludes);
      const std::filesystem::path file = std::filesystem::canonical(path, ignored);
      const std::string& text = texts_.emplace_back(
          read_once_.contains(file) ? "" : hide_high_bytes(utf8_text(read_file(path), path.native())));
      if (has_pragma_once(text)) read_once_.insert(file);
      return &results_.emplace_back(hide_high_bytes(path.lexically_normal().native()), text.data(), text.size(),
                                    nullptr);
    } catch (const Error&) {
      error_ = std::current_exception();
      return nullptr;
    }
  }

  std::span<const std::string> folders_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
  std::set<std::filesystem::path> read_once_;
  std::exception_ptr error_;
};

EShLanguage language_of(ir::Stage stage) {
  constexpr EShLanguage kLanguages[ir::kStageCount] = {EShLangCompute,        EShLangVertex,   EShLangTessControl,
                                                       EShLangTessEvaluation, EShLangGeometry, EShLangFragment};
  return kLanguages[static_cast<u32>(stage)];
}

/// glslang's own limit on a workgroup's depth is OpenGL's least.
const TBuiltInResource* resources() {
  static const TBuiltInResource kResources = [] {
    TBuiltInResource limits = *GetDefaultResources();
    limits.maxComputeWorkGroupSizeZ = limits.maxComputeWorkGroupSizeX;
    return limits;
  }();
  return &kResources;
}

std::string preamble_of(const Options& options) {
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string& define : options.defines) {
    const size_t equals = define.find('=');
    if (equals == 0 || define.empty() || define.find_first_of("\r\n") != std::string::npos)
      fail_invalid("a definition is NAME or NAME=VALUE on one line, not '{}'", define);
    const std::string value = equals == std::string::npos ? "1" : define.substr(equals + 1);
    preamble += fmt::format("#define {} {}\n", define.substr(0, equals), value);
  }
  return hide_high_bytes(preamble);
}

void set_target(glslang::TShader& shader, u32 vulkan_minor) {
  constexpr glslang::EShTargetLanguageVersion kSpirv[] = {glslang::EShTargetSpv_1_0, glslang::EShTargetSpv_1_3,
                                                          glslang::EShTargetSpv_1_5, glslang::EShTargetSpv_1_6};
  if (vulkan_minor >= std::size(kSpirv)) fail_unsupported("Vulkan 1.{} is not a supported target", vulkan_minor);
  shader.setEnvInput(glslang::EShSourceGlsl, shader.getStage(), glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan,
                      static_cast<glslang::EShTargetClientVersion>(glslang::EShTargetVulkan_1_0 | vulkan_minor << 12));
  shader.setEnvTarget(glslang::EShTargetSpv, kSpirv[vulkan_minor]);
}

/// Throws the errors in glslang's log, without its warnings and its summary.
[[noreturn]] void fail_with_log(const std::string& log, const std::string& path) {
  constexpr std::string_view kMark = "ERROR: ";
  std::string errors;
  bool follows_error = false;
  std::istringstream lines(restore_high_bytes(log));
  for (std::string line; std::getline(lines, line);) {
    if (follows_error && line.starts_with("  ")) {
      errors += "\n" + line;
      continue;
    }
    follows_error = line.starts_with(kMark) && line.find("compilation errors.") == std::string::npos &&
                    line.find("compilation terminated") == std::string::npos;
    if (!follows_error) continue;
    line = line.substr(kMark.size(), line.find_last_not_of(' ') + 1 - kMark.size());
    // That is how the parser says that its stack is full.
    if (const size_t at = line.find("'' :  memory exhausted"); at != std::string::npos)
      fail_limit("{}statements or brackets nest deeper than the limit of the GLSL parser", line.substr(0, at));
    const bool has_place = !line.starts_with("Linking") && !line.starts_with('#');
    errors += (errors.empty() ? "" : "\n") + (has_place ? line : fmt::format("{}: {}", path, line));
  }
  fail_invalid("{}", errors.empty() ? path + ": " + log : errors);
}

/// Where glslang cannot translate something, it only logs that, and writes a module that means something else.
std::vector<u32> to_spirv(const glslang::TIntermediate& tree, bool debug_info, const std::string& path) {
  std::vector<u32> words;
  spv::SpvBuildLogger logger;
  glslang::SpvOptions options{.generateDebugInfo = debug_info};
  glslang::GlslangToSpv(tree, words, &logger, &options);
  std::istringstream lines(logger.getAllMessages());
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with("Missing functionality") || line.starts_with("error"))
      fail_unsupported("{}: glslang cannot translate it: {}", path, line);
  return restore_high_bytes(words);
}

/// Calls `use(shader, messages, includer, path)` on a shader that is ready to be parsed.
auto with_shader(std::string_view source, const Options& options, auto use) {
  static std::once_flag initialised;
  std::call_once(initialised, glslang::InitializeProcess);

  const std::string path = options.path.empty() ? "shader" : options.path;
  if (source.size() > kMaxShaderBytes) fail_limit("{} is past the limit of {} MiB", path, kMaxShaderBytes >> 20);
  const std::string hidden_text = hide_high_bytes(section_for(options.stage, utf8_text(source, path), path)),
                    hidden_path = hide_high_bytes(path);
  const char* const text = hidden_text.data();
  const char* const name = hidden_path.c_str();
  const int length = static_cast<int>(hidden_text.size());
  const std::string preamble = preamble_of(options);
  const auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules |
                                                 (options.debug_info ? EShMsgDebugInfo : EShMsgDefault));

  glslang::TShader shader(language_of(options.stage));
  shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  set_target(shader, options.vulkan_minor);
  if (options.is_relaxed) shader.setEnvInputVulkanRulesRelaxed();
  shader.setAutoMapBindings(options.is_relaxed);
  shader.setAutoMapLocations(options.is_relaxed);
  shader.setGlobalUniformSet(kSetOfLooseUniforms);
  shader.setAtomicCounterBlockSet(kSetOfLooseUniforms);
  FileIncluder includer(options.include_folders);
  return use(shader, messages, includer, path);
}

}  // namespace

std::string preprocess(std::string_view source, const Options& options) {
  return with_shader(source, options, [](auto& shader, auto messages, auto& includer, const std::string& path) {
    std::string text;
    const bool is_done =
        shader.preprocess(resources(), kDefaultGlslVersion, ENoProfile, false, false, messages, &text, includer);
    includer.rethrow();
    if (!is_done) fail_with_log(shader.getInfoLog(), path);
    return restore_high_bytes(text);
  });
}

std::vector<u32> compile(std::string_view source, const Options& options) {
  return with_shader(source, options, [&](auto& shader, auto messages, auto& includer, const std::string& path) {
    const bool is_parsed = shader.parse(resources(), kDefaultGlslVersion, false, messages, includer);
    includer.rethrow();
    if (!is_parsed) fail_with_log(shader.getInfoLog(), path);

    glslang::TProgram program;
    program.addShader(&shader);
    if (!program.link(messages) || (options.is_relaxed && !program.mapIO())) fail_with_log(program.getInfoLog(), path);
    return to_spirv(*program.getIntermediate(shader.getStage()), options.debug_info, path);
  });
}

}  // namespace weft::glsl
