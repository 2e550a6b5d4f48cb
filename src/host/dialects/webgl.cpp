// Vulkan takes no WebGL, so it is compiled as the newest desktop GLSL. These are the places where the two differ.
#include "host/dialects/webgl.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "host/dialects/opengl.h"
#include "host/dialects/tokens.h"

namespace weft::host {
namespace {

struct ShadertoyInput {
  std::string_view type, name, size;
};

constexpr ShadertoyInput kShadertoyInputs[] = {
    {"vec3", "iResolution"},
    {"float", "iTime"},
    {"float", "iGlobalTime"},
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
void main() { mainImage(weft_color, gl_FragCoord.xy); }
)";

// The shortest shaders make `mainImage` a macro.
constexpr std::string_view kImageOfMacro = R"(
#ifdef mainImage
void weft_image(out vec4 weft_out, vec2 weft_pixel) { mainImage(weft_out, weft_pixel); }
#undef mainImage
void mainImage(out vec4 weft_out, vec2 weft_pixel) { weft_image(weft_out, weft_pixel); }
#endif
)";

/// What WebGL defines, and so its shaders test for. Nothing else may define a name that starts with GL_.
constexpr std::string_view kWebGlMacros[] = {"GL_ES", "GL_OES_standard_derivatives", "GL_EXT_shader_texture_lod",
                                             "GL_EXT_frag_depth", "GL_EXT_draw_buffers"};

constexpr std::pair<std::string_view, std::string_view> kOldBuiltIns[] = {
    {"texture1D", "texture"},
    {"texture2D", "texture"},
    {"texture3D", "texture"},
    {"textureCube", "texture"},
    {"texture2DProj", "textureProj"},
    {"texture2DLod", "textureLod"},
    {"textureCubeLod", "textureLod"},
    {"texture2DLodEXT", "textureLod"},
    {"textureCubeLodEXT", "textureLod"},
    {"texture2DProjLodEXT", "textureProjLod"},
    {"texture2DGradEXT", "textureGrad"},
    {"textureCubeGradEXT", "textureGrad"},
    {"texture2DProjGradEXT", "textureProjGrad"},
};

// Names that a shader may take for itself, though glslang knows them, by the newest language in which they are free.
constexpr std::string_view kNamesOfExtensions =
    " min3 max3 mid3 anyInvocation allInvocations cubeFaceIndexAMD timeAMD ";
constexpr std::string_view kNamesAfterWebGl2 =
    " fma frexp ldexp noise1 noise2 noise3 noise4 bitCount findLSB findMSB bitfieldExtract bitfieldInsert "
    "bitfieldReverse"
    " uaddCarry usubBorrow umulExtended imulExtended packUnorm4x8 unpackUnorm4x8 packSnorm4x8 unpackSnorm4x8 barrier"
    " textureGather textureQueryLod imageSize imageLoad imageStore dFdxFine dFdyFine dFdxCoarse dFdyCoarse"
    " pack8 pack16 pack32 pack64 unpack8 unpack16 unpack32 buffer shared precise sample patch subroutine sampler"
    " samplerShadow texture1D texture2D texture3D textureCube textureBuffer texture2DArray subpassInput ";
constexpr std::string_view kNamesAfterWebGl1 =
    " texture textureLod textureProj textureGrad texelFetch round roundEven trunc modf sinh cosh tanh asinh acosh atanh"
    " isnan isinf inverse transpose determinant outerProduct smooth flat centroid noperspective layout uint filter "
    "active"
    " common partition resource coherent restrict readonly writeonly ";

/// Before preprocessing.
std::string with_webgl_macros(std::string_view text, u32 version) {
  Tokens tokens(text, Tokens::Directives::AreTokens);
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (std::find(std::begin(kWebGlMacros), std::end(kWebGlMacros), tokens[at]) == std::end(kWebGlMacros)) continue;
    const bool is_enabled_here = tokens[at - 1] == "extension" && at >= 2;
    is_enabled_here ? tokens.erase(at - 2, std::min(at + 3, tokens.size())) : void(tokens.edit(at) = "WEFT_WEBGL");
  }
  tokens.replace_all("__VERSION__", std::to_string(version));
  return tokens.print();
}

std::set<std::string_view> names_declared(const Tokens& tokens, auto is_counted) {
  std::set<std::string_view> names;
  for (const Declaration& declaration : find_declarations(tokens))
    for (const Declaration::Declarator& declarator : declaration.declarators)
      if (is_counted(declaration)) names.insert(tokens[declarator.name]);
  return names;
}

std::set<std::string_view> global_names(const Tokens& tokens) {
  return names_declared(tokens, [&](const Declaration& declaration) {
    return declaration.kind == Declaration::Kind::Member ? tokens[declaration.bracket - 2] != "struct"
                                                         : declaration.bracket == tokens.size();
  });
}

/// Moves the shader's own names out of the way of newer built-ins and keywords, and gives old built-ins their new
/// names.
void update_names(Tokens& tokens, std::string_view taken_names) {
  const std::set<std::string_view> own = names_declared(tokens, [](const Declaration&) { return true; });
  const std::set<std::string_view> functions = names_declared(
      tokens, [](const Declaration& declaration) { return declaration.kind == Declaration::Kind::Function; });
  for (const std::string_view name : own) {
    if (taken_names.find(fmt::format(" {} ", name)) == std::string_view::npos) continue;
    // A call is of the built-in, unless the shader has a function of that name; and no variable is followed by a name.
    for (size_t at = 0; at < tokens.size(); ++at)
      if (tokens[at] == name && (tokens[at + 1] == "(" ? functions.contains(name) : !tokens.is_word(at + 1)))
        tokens.edit(at) += '_';
  }
  for (const auto& [old, now] : kOldBuiltIns)
    for (size_t at = 0; at < tokens.size(); ++at)
      if (tokens[at] == old && tokens[at + 1] == "(" && !functions.contains(old)) tokens.edit(at) = now;
  tokens.replace_all("varying", "in");
  tokens.replace_all("gl_FragDepthEXT", "gl_FragDepth");
}

/// Returns the declaration of what replaces them.
std::string replace_old_outputs(Tokens& tokens) {
  if (!tokens.mentions("gl_FragColor") && !tokens.mentions("gl_FragData")) return "";
  tokens.replace_all("gl_FragColor", "weft_colors[0]");
  tokens.replace_all("gl_FragData", "weft_colors");
  return fmt::format("layout(location = 0) out highp vec4 weft_colors[{}];\n", tokens.mentions("gl_FragData") ? 8 : 1);
}

/// Vulkan's pixels have their centres at halves, whatever the shader declares.
void move_pixel_centres(Tokens& tokens) {
  for (const Declaration& declaration : find_declarations(tokens)) {
    if (!declaration.has_qualifier(tokens, "pixel_center_integer")) continue;
    tokens.erase(declaration.first, declaration.declarators.back().end + 1);
    tokens.replace_all("gl_FragCoord", "(gl_FragCoord - vec4(0.5, 0.5, 0, 0))");
  }
}

/// Any built-in of constants is a constant, but glslang folds only some. A global that needs another becomes a
/// variable.
void demote_unfolded_constants(Tokens& tokens) {
  std::set<std::string_view> unfolded{
      "inverse",        "transpose",       "determinant",  "matrixCompMult", "sinh",           "cosh",
      "tanh",           "asinh",           "acosh",        "atanh",          "floatBitsToInt", "floatBitsToUint",
      "intBitsToFloat", "uintBitsToFloat", "packHalf2x16", "unpackHalf2x16", "packUnorm2x16",  "unpackUnorm2x16",
      "packSnorm2x16",  "unpackSnorm2x16"};
  for (const Declaration& declaration : find_declarations(tokens)) {
    if (declaration.kind != Declaration::Kind::Global || !declaration.has_qualifier(tokens, "const") ||
        declaration.has_qualifier(tokens, "layout"))
      continue;
    tokens.edit(tokens.find("const", declaration.first, declaration.type)).clear();
    for (const Declaration::Declarator& declarator : declaration.declarators) {
      bool is_folded = true;
      for (size_t at = declarator.value; at < declarator.end; ++at) is_folded &= !unfolded.contains(tokens[at]);
      is_folded ? void(unfolded.erase(tokens[declarator.name])) : void(unfolded.insert(tokens[declarator.name]));
      const std::string qualifier = is_folded ? "const " : "";
      if (declarator.name == declaration.type_end) {
        tokens.edit(declaration.first).insert(0, qualifier);
      } else {
        tokens.edit(declarator.name - 1) = fmt::format("; {}{} ", qualifier, declaration.type_text(tokens));
      }
    }
  }
}

/// WebGL zeroes a variable each time that its declaration is reached, and an `out` parameter at each call. Variables
/// that are never written are zeroed later, in the IR, so each of these is set from such a twin, whatever its type.
void zero_at_each_declaration(Tokens& tokens) {
  size_t first_loop = 0;
  for (const Declaration& declaration : find_declarations(tokens)) {
    if (declaration.kind == Declaration::Kind::Function && declaration.bracket == tokens.size())
      first_loop = declaration.type;
    while (first_loop < declaration.type && !tokens.is_any(first_loop, {"for", "while", "do"})) ++first_loop;
    for (const Declaration::Declarator& declarator : declaration.declarators) {
      const std::string twin = fmt::format("weft_zero{}", declarator.name);
      const std::string sized = twin + tokens.slice(declarator.name + 1, declarator.value);
      if (declaration.kind == Declaration::Kind::Local && !declarator.has_value() && first_loop < declaration.type) {
        tokens.edit(declarator.name).insert(0, sized + ", ");
        tokens.edit(declarator.end - 1) += " = " + twin;
      } else if (declaration.kind == Declaration::Kind::Parameter && declaration.has_qualifier(tokens, "out")) {
        if (const size_t body = tokens.partner(declaration.bracket) + 1; tokens[body] == "{")
          tokens.edit(body) +=
              fmt::format("{} {}; {} = {};", declaration.type_text(tokens), sized, tokens[declarator.name], twin);
      }
    }
  }
}

std::string missing_inputs(const Tokens& tokens, bool wants_all) {
  const std::set<std::string_view> declared = global_names(tokens);
  std::string text;
  for (const ShadertoyInput& input : kShadertoyInputs)
    if ((tokens.mentions(input.name) || (wants_all && input.name != "iGlobalTime")) && !declared.contains(input.name))
      text += fmt::format("uniform highp {} {}{};\n", input.type, input.name, input.size);
  return text;
}

std::string edited(std::string_view text, auto edit) {
  Tokens tokens(text, Tokens::Directives::AreSpace);
  edit(tokens);
  return tokens.print();
}

}  // namespace

CompiledFragment compile_fragment(const SourceText& source, const SourceText& common, glsl::Options options,
                                  std::span<const std::string> given, Zeroing zeroing) {
  options.path = source.name;
  options.stage = ir::Stage::Fragment;
  std::string text = source.text;
  GlslVersion version = GlslVersion::take_from(text);
  text.insert(0, (common.name.empty() ? "" : line_directive(common.name) + common.text) + line_directive(source.name));

  const Tokens written(text, Tokens::Directives::AreTokens);
  if (written.mentions("mainImage") && !written.mentions("main")) version = {};
  const bool is_webgl1 = version.number == 100 ||
                         (version.number == 0 && written.mentions("gl_FragColor") && !written.mentions("mainImage"));
  if (version.number == 0 || (version.is_es && !version.suits_vulkan()))
    text = "#define WEFT_WEBGL 1\n" + with_webgl_macros(text, is_webgl1 ? 100 : 300);
  // Shadertoy's way to tell a desktop from a phone.
  text.insert(0, "#ifndef HW_PERFORMANCE\n#define HW_PERFORMANCE 1\n#endif\n");

  Tokens tokens(preprocess_as(version, text, options), Tokens::Directives::AreSpace);
  if (!tokens.mentions("main") && !tokens.mentions("mainImage"))
    tokens = Tokens(preprocess_as(version, text.append(kImageOfMacro), options), Tokens::Directives::AreSpace);
  const std::set<std::string_view> globals = global_names(tokens);
  if (!globals.contains("main") && !globals.contains("mainImage"))
    fail_invalid("{}: the shader has neither `main` nor `mainImage`", source.name);
  const std::string outputs = replace_old_outputs(tokens);
  const FragmentStyle style = !globals.contains("main") ? FragmentStyle::Shadertoy
                              : outputs.empty()         ? FragmentStyle::Vulkan
                                                        : FragmentStyle::Sketch;
  std::string taken_names(kNamesOfExtensions);
  if (!version.suits_vulkan() || (!version.is_es && version.number < 400)) taken_names += kNamesAfterWebGl2;
  if (!version.suits_vulkan() && style == FragmentStyle::Sketch) taken_names += kNamesAfterWebGl1;
  update_names(tokens, taken_names);
  move_pixel_centres(tokens);

  text = missing_inputs(tokens, style == FragmentStyle::Shadertoy) + outputs + tokens.print();
  if (style == FragmentStyle::Shadertoy) text += kShadertoyMain;
  if (!version.is_es || !version.suits_vulkan()) text = edited(text, demote_unfolded_constants);
  const bool is_webgl = style != FragmentStyle::Vulkan || (version.is_es && !version.suits_vulkan());
  if (is_webgl || zeroing == Zeroing::Always) text = edited(text, zero_at_each_declaration);
  return {compile_opengl(version, text, options, given), style, is_webgl};
}

}  // namespace weft::host
