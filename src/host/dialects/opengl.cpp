#include "host/dialects/opengl.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

#include "base/fail.h"
#include "binding/descriptors.h"
#include "host/dialects/tokens.h"

namespace weft::host {
namespace {

constexpr u32 kNewestGlsl = 460;
constexpr u32 kSetOfUnbound = 30;  // one that no shader uses

bool is_loose_uniform(const Tokens& tokens, const Declaration& declaration) {
  return declaration.kind == Declaration::Kind::Global && declaration.has_qualifier(tokens, "uniform");
}

// glslang crashes on these.
void refuse_twins(const Tokens& tokens, std::span<const Declaration> declarations, const std::string& path) {
  std::map<std::string_view, bool> is_uniform;
  for (const Declaration& declaration : declarations) {
    const bool is_in_block = declaration.kind == Declaration::Kind::Member &&
                             tokens[declaration.bracket - 2] != "struct" &&
                             tokens[tokens.partner(declaration.bracket) + 1] == ";";
    if (declaration.bracket != tokens.size() && !is_in_block) continue;
    for (const Declaration::Declarator& declarator : declaration.declarators) {
      const auto [earlier, is_new] = is_uniform.emplace(tokens[declarator.name], is_loose_uniform(tokens, declaration));
      if (!is_new && (earlier->second || is_loose_uniform(tokens, declaration)))
        fail_invalid("{}: the uniform `{}` is declared twice", path, earlier->first);
    }
  }
}

bool is_given_whole(std::string_view name, std::span<const std::string> given) {
  if (std::find(given.begin(), given.end(), name) != given.end()) return true;
  for (std::string_view path : given)
    if (binding::take_word(path) == name)
      fail_invalid("the uniform `{}` has a value in the shader: set all of it, or none", name);
  return false;
}

bool is_resource_type(std::string_view type) {
  type.remove_prefix(type.starts_with('u') || (type.starts_with('i') && !type.starts_with("image")));
  return type.starts_with("sampler") || type.starts_with("image") || type.starts_with("texture");
}

class UniformRewriter {
 public:
  UniformRewriter(Tokens& tokens, std::span<const std::string> given) : tokens_(tokens), given_(given) {}

  /// Declares each name apart: a constant where it keeps its first value, and with a binding where it needs one.
  void rewrite(const Declaration& declaration) {
    const size_t qualifiers_end = declaration.type - (tokens_[declaration.type - 1] == "struct");
    const std::string qualifiers = tokens_.slice(declaration.first, qualifiers_end);
    const bool needs_binding =
        is_resource_type(tokens_[declaration.type]) && !declaration.has_qualifier(tokens_, "binding");
    tokens_.erase(declaration.first, qualifiers_end);
    for (const Declaration::Declarator& declarator : declaration.declarators) {
      const bool keeps_value = declarator.has_value() && !is_given_whole(tokens_[declarator.name], given_);
      if (!keeps_value) tokens_.erase(declarator.value, declarator.end);
      const std::string own = keeps_value ? "const " : (needs_binding ? next_binding() : "") + qualifiers + " ";
      if (declarator.name == declaration.type_end) {
        tokens_.edit(declaration.first) = own;
      } else {
        tokens_.edit(declarator.name - 1) = fmt::format("; {}{} ", own, declaration.type_text(tokens_));
      }
    }
  }

  void bind_blocks() {
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (!tokens_.is_word(at) || tokens_[at + 1] != "{" || tokens_[at - 1] == "struct") continue;
      const size_t first = first_qualifier(tokens_, at);
      const auto has = [&](std::string_view word) { return tokens_.find(word, first, at) != at; };
      if ((has("uniform") || has("buffer")) && !has("binding") && !has("push_constant") && !has("buffer_reference"))
        tokens_.edit(first).insert(0, next_binding());
    }
  }

 private:
  // glslang would give binding 0 to each one that is not used, which would then replace the one that is.
  std::string next_binding() { return fmt::format("layout(set = {}, binding = {}) ", kSetOfUnbound, bindings_++); }

  Tokens& tokens_;
  std::span<const std::string> given_;
  u32 bindings_ = 0;
};

/// Also sets the options' path and stage.
std::pair<GlslVersion, std::string> preprocess_file(const std::string& path, glsl::Options& options) {
  std::string text(glsl::utf8_text(glsl::read_file(path), path));
  options.path = path;
  options.stage = glsl::stage_of(path).value_or(options.stage);
  const GlslVersion version = GlslVersion::take_from(text);
  return {version, preprocess_as(version, line_directive(path) + text, options)};
}

}  // namespace

GlslVersion GlslVersion::take_from(std::string& text) {
  Tokens tokens(text, Tokens::Directives::AreTokens);
  if (tokens[0] != "#" || tokens[1] != "version" || tokens.size() < 3) return {};
  GlslVersion version;
  std::from_chars(tokens[2].begin(), tokens[2].end(), version.number);
  version.is_es = tokens[3] == "es" || version.number == 100 || version.number == 300;
  tokens.erase(0, tokens.is_any(3, {"es", "core", "compatibility"}) ? 4 : 3);
  text = tokens.print();
  return version;
}

std::string GlslVersion::directive() const {
  if (!suits_vulkan()) return fmt::format("#version {}\n", kNewestGlsl);
  if (is_es) return fmt::format("#version {} es\n", number);
  return fmt::format("#version {}\n#extension GL_ARB_shading_language_420pack : enable\n", number);
}

std::string line_directive(std::string_view name) { return fmt::format("\n#line 1 \"{}\"\n", name); }

std::string preprocess_as(const GlslVersion& version, std::string_view text, const glsl::Options& options) {
  const std::string whole = glsl::preprocess(version.directive().append(text), options);
  return whole.substr(std::min(whole.find("\n#line"), whole.size()));
}

std::vector<u32> compile_opengl(const GlslVersion& version, std::string_view text, glsl::Options options,
                                std::span<const std::string> given) {
  Tokens tokens(split_texture_structs(text), Tokens::Directives::AreSpace);
  const std::vector<Declaration> declarations = find_declarations(tokens);
  refuse_twins(tokens, declarations, options.path);
  UniformRewriter uniforms(tokens, given);
  for (const Declaration& declaration : declarations)
    if (is_loose_uniform(tokens, declaration)) uniforms.rewrite(declaration);
  uniforms.bind_blocks();
  options.is_relaxed = true;
  options.defines.clear();
  return glsl::compile(version.directive() + tokens.print(), options);
}

std::vector<u32> load_any_dialect(const std::string& path, glsl::Options options, std::span<const std::string> given) {
  try {
    return glsl::load(path, options);
  } catch (const Error& error) {
    // glslang's ways of saying that a shader is not written for Vulkan.
    const std::string_view message = error.what();
    const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
    const bool is_for_opengl = says("GLSL for Vulkan") || says("layout(binding=X)") ||
                               says("SPIR-V requires location") || says("compatibility profile");
    if (!is_for_opengl || !is_glsl_file(path)) throw;
  }
  const auto [version, text] = preprocess_file(path, options);
  return compile_opengl(version, text, options, given);
}

bool is_glsl_file(const std::string& path) {
  std::error_code missing;
  return std::filesystem::is_regular_file(path, missing) && glsl::read_file(path).find('\0') == std::string::npos;
}

std::vector<std::string> included_files(const std::string& path, glsl::Options options) {
  std::vector<std::string> names;
  if (glsl::read_file(path).find("include") == std::string::npos) return names;
  const Tokens tokens(preprocess_file(path, options).second, Tokens::Directives::AreTokens);
  for (size_t at = 0; at < tokens.size(); ++at)
    if (tokens[at] == "#" && tokens[at + 1] == "line" && tokens[at + 3].starts_with('"'))
      names.emplace_back(tokens[at + 3].substr(1, tokens[at + 3].size() - 2));
  return names;
}

void quote_original_lines(ir::Module& module, const std::map<std::string, std::string>& texts) {
  std::map<u32, ir::StringId> quoted;
  for (ir::SourceLine& line : module.locations) {
    if (!module.strings.contains(line.file)) continue;
    const auto [found, is_new] = quoted.emplace(line.file.index, ir::StringId());
    const std::string name = is_new ? module.strings[line.file] : "";
    std::error_code ignored;
    if (is_new && texts.contains(name)) {
      found->second = module.strings.add(texts.at(name));
    } else if (is_new && std::filesystem::is_regular_file(name, ignored)) {
      found->second = module.strings.add(std::string(glsl::utf8_text(glsl::read_file(name), name)));
    }
    line.text = found->second;
  }
}

}  // namespace weft::host
