#include "cli/render_source.h"

#include <algorithm>
#include <cctype>

#include "cli/files.h"
#include "cli/load_guard.h"
#include "ir/fail.h"

namespace weft::cli {
namespace {

struct ShadertoyInput {
  std::string_view type, name, suffix;
};

constexpr ShadertoyInput kShadertoyInputs[] = {
    {"vec3", "iResolution"},
    {"float", "iTime"},
    {"float", "iTimeDelta"},
    {"float", "iFrameRate"},
    {"int", "iFrame"},
    {"vec4", "iMouse"},
    {"vec4", "iDate"},
    {"float", "iSampleRate"},
    {"float", "iChannelTime", "[4]"},
    {"vec3", "iChannelResolution", "[4]"},
    {"sampler2D", "iChannel0"},
    {"sampler2D", "iChannel1"},
    {"sampler2D", "iChannel2"},
    {"sampler2D", "iChannel3"},
};

constexpr std::string_view kShadertoyMain = R"(
layout(location = 0) out vec4 weft_color;
void main() {
  mainImage(weft_color, gl_FragCoord.xy);
  weft_color.a = 1.0;
}
)";

/// GLSL's words and signs, without its comments.
class GlslTokens {
 public:
  explicit GlslTokens(std::string_view text) {
    const auto is_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    const auto skip_past = [&](std::string_view end) {
      const size_t at = text.find(end, 2);
      text.remove_prefix(at == std::string_view::npos ? text.size() : at + end.size());
    };
    while (!text.empty()) {
      if (text.starts_with("//") || text.starts_with("/*")) {
        skip_past(text[1] == '/' ? "\n" : "*/");
        continue;
      }
      const size_t length = std::max<size_t>(std::find_if_not(text.begin(), text.end(), is_word) - text.begin(), 1);
      if (std::isspace(static_cast<unsigned char>(text[0])) == 0) tokens_.push_back(text.substr(0, length));
      text.remove_prefix(length);
    }
  }

  bool mentions(std::string_view name) const { return std::count(tokens_.begin(), tokens_.end(), name) != 0; }

  /// Whether `name` is a macro, or follows a type outside all parentheses and function bodies.
  bool declares(std::string_view name) const {
    u32 depth = 0;
    for (size_t i = 1; i < tokens_.size(); ++i) {
      const std::string_view before = tokens_[i - 1], token = tokens_[i];
      depth += token == "(" || (token == "{" && (depth != 0 || before == ")"));
      depth -= depth != 0 && (token == ")" || token == "}");
      if (token == name && (before == "define" || (depth == 0 && is_type(before)))) return true;
    }
    return false;
  }

  /// The `#version` directive up to its number, if the text starts with one.
  std::string_view version() const {
    if (tokens_.size() < 3 || tokens_[0] != "#" || tokens_[1] != "version") return {};
    return {tokens_[0].begin(), tokens_[2].end()};
  }

 private:
  static bool is_type(std::string_view word) {
    return word == "void" || word == "float" || word == "int" || word == "uint" || word.starts_with("sampler") ||
           word.find("vec") <= 1;
  }

  std::vector<std::string_view> tokens_;
};

/// Declares the inputs after the `#version` line, and keeps the lines' numbers.
std::string with_inputs(std::string_view text, const GlslTokens& tokens, bool is_shadertoy) {
  const std::string_view version = tokens.version();
  const size_t line_end = version.empty() ? 0 : std::min(text.find('\n', version.end() - text.begin()), text.size());
  // Vulkan takes no WebGL, but desktop GLSL means the same by it.
  const bool keeps_version = !version.empty() && !is_shadertoy && !version.ends_with("300");
  std::string source(keeps_version ? text.substr(0, line_end) : "#version 460");
  source += '\n';
  for (const ShadertoyInput& input : kShadertoyInputs)
    if ((is_shadertoy || tokens.mentions(input.name)) && !tokens.declares(input.name))
      source += fmt::format("uniform highp {} {}{};\n", input.type, input.name, input.suffix);
  source += fmt::format("#line {}\n", 1 + std::count(text.begin(), text.begin() + line_end, '\n'));
  source += text.substr(line_end);
  if (is_shadertoy) source += kShadertoyMain;
  return source;
}

std::vector<u32> compile_guarded(std::string_view source, const glsl::Options& options) {
  const LoadGuard guard(options.path);
  return glsl::compile(source, options);
}

}  // namespace

RenderSource load_render_source(const SourceFlags& given) {
  SourceFlags flags = given;
  flags.glsl.path = flags.path;
  flags.glsl.stage = glsl::stage_of(flags.path).value_or(ir::Stage::Fragment);
  flags.glsl.is_relaxed = true;
  const std::string file = read_file(flags.path);
  const bool is_glsl = file.find('\0') == std::string::npos && !has_extension(flags.path, ".ir");
  if (!is_glsl || flags.glsl.stage != ir::Stage::Fragment) return {flags.load()};

  const std::string_view text = utf8_text(file, flags.path);
  const GlslTokens tokens(text);
  const bool is_shadertoy = !tokens.declares("main");
  if (is_shadertoy && !tokens.mentions("mainImage") && !tokens.mentions("include"))
    fail_invalid("{}: the shader has neither `main` nor `mainImage`", flags.path);
  const std::string compiled = with_inputs(text, tokens, is_shadertoy);
  RenderSource source{flags.read_module(compile_guarded(compiled, flags.glsl)), is_shadertoy};
  // Messages quote lines by their numbers, which are those of the file.
  std::replace(source.module.strings.begin(), source.module.strings.end(), compiled, std::string(text));
  return source;
}

}  // namespace weft::cli
