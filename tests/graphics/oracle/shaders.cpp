#include "shaders.h"

#include <fmt/core.h>

#include "fragments.h"

namespace weft::graphics::oracle {
namespace {

constexpr std::string_view kVertexShader = R"(
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
layout(location = 2) in vec4 extra;
layout(location = 3) in vec4 offset;
layout(location = 0) out Varyings OUT;
void main() {
  precise vec4 clip = position + offset;
#if HAS_VIEWS
  clip.x += float(gl_ViewIndex) * 0.125;
#endif
  gl_Position = clip;
  gl_PointSize = extra.z;
#if CLIPS
  gl_ClipDistance[0] = extra.x;
  gl_ClipDistance[1] = 0.875 - extra.y;
#endif
#if CULLS
  gl_CullDistance[0] = extra.y - 0.5;
#endif
#if VIEWPORTS
  gl_ViewportIndex = gl_InstanceIndex % VIEWPORTS;
#endif
#if LAYERS
  gl_Layer = gl_InstanceIndex % LAYERS;
#endif
  o.color = color;
  o.depth = extra.w;
  o.tag = gl_VertexIndex * 7 + gl_InstanceIndex * 131 + gl_DrawID * 17;
})";

constexpr std::string_view kGeometryShader = R"(
layout(INPUT_PRIMITIVE) in;
layout(OUTPUT_PRIMITIVE, max_vertices = 3) out;
layout(location = 0) in Varyings MEMBERS i[];
layout(location = 0) out Varyings OUT;
void main() {
  for (int corner = 0; corner < CORNERS; ++corner) {
    int k = FIRST + corner * STRIDE;
    gl_Position = gl_in[k].gl_Position;
    gl_PointSize = gl_in[k].gl_PointSize;
    gl_PrimitiveID = gl_PrimitiveIDIn;
    o.color = i[k].color;
    o.depth = i[k].depth;
    o.tag = i[k].tag;
    EmitVertex();
  }
})";

constexpr std::string_view kControlShader = R"(
layout(vertices = 3) out;
layout(location = 0) in Varyings MEMBERS i[];
layout(location = 0) out Varyings MEMBERS o[];
void main() {
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  o[gl_InvocationID].color = i[gl_InvocationID].color;
  o[gl_InvocationID].depth = i[gl_InvocationID].depth;
  o[gl_InvocationID].tag = i[gl_InvocationID].tag;
  gl_TessLevelOuter[gl_InvocationID] = 1;
  gl_TessLevelInner[0] = 1;
})";

// The order of a tessellated triangle's corners is not specified, so each takes the first one's flat values.
constexpr std::string_view kEvaluationShader = R"(
layout(triangles, equal_spacing, WINDING) in;
layout(location = 0) in Varyings MEMBERS i[];
layout(location = 0) out Varyings OUT;
void main() {
  int k = int(gl_TessCoord.y + 2 * gl_TessCoord.z + 0.5);
  gl_Position = gl_in[k].gl_Position;
  o.color = i[IS_FLAT != 0 ? 0 : k].color;
  o.depth = i[0].depth;
  o.tag = i[0].tag;
})";

constexpr std::string_view kFragmentShader = R"(
#if TESTS_EARLY
layout(early_fragment_tests) in;
#endif
layout(location = 0) in Varyings MEMBERS i;
layout(push_constant) uniform Push { vec4 tint; };
void main() {
  uint hash = uint(gl_FragCoord.x) * 5 + uint(gl_FragCoord.y) * 3 + i.tag;
#if READS_PRIMITIVE_ID
  hash += gl_PrimitiveID * 11;
#endif
  vec4 c = SOURCE;
#if READS_FACING
  if (!gl_FrontFacing) c = c.bgra;
#endif
  c.rgb += tint.rgb;
  DISCARD;
#if WRITES_DEPTH
  gl_FragDepth = i.depth;
#endif
#if WRITES_MASK
  gl_SampleMask[0] = int(hash);
#endif
  WRITE_OUTPUTS
})";

template <class Enum>
std::string_view choose(Enum which, std::initializer_list<std::string_view> texts) {
  return texts.begin()[static_cast<size_t>(which)];
}

/// Their declarations, and the macro that writes them.
std::string outputs_of(const Scene& scene, const Program& program) {
  std::string declared, written;
  for (u32 i = 0; i < kMaxColorTargets; ++i) {
    const image::Format* format = scene.targets[i].format;
    if (!format) continue;
    const std::string_view type = !format->is_integer()                       ? "vec4"
                                  : format->encoding == image::Encoding::Sint ? "ivec4"
                                                                              : "uvec4";
    declared += fmt::format("layout(location = {0}) out {1} target{0};\n", i, type);
    if (!format->is_integer())
      written += fmt::format("target{} = c.{}; ", i, std::string_view("rgbargb").substr(i % 4, 4));
    for (u32 k = 0; k < 4 && format->is_integer(); ++k) {
      const auto [mask, bias] = integer_mask_and_bias(*format, k);
      written +=
          fmt::format("target{}[{}] = {}(((hash + {}) * 0x9e3779b1u & {}u) - {}u).x; ", i, k, type, k, mask, bias);
    }
  }
  if (program.has_second_source) {
    declared += "layout(location = 0, index = 1) out vec4 second;\n";
    written += "second = c.abgr;";
  }
  return fmt::format("{}#define WRITE_OUTPUTS {}\n", declared, written);
}

}  // namespace

std::map<ir::Stage, std::string> sources_of(const Scene& scene, const Material& material) {
  const Program& program = material.program;
  const Assembly& assembly = material.state.assembly;
  std::string head =
      "#version 460\n#extension GL_EXT_multiview : enable\n#extension GL_ARB_shader_viewport_layer_array : enable\n";
  const auto define = [&](std::string_view name, auto value) { head += fmt::format("#define {} {}\n", name, value); };
  const auto flag = [&](std::string_view name, bool is_set) { define(name, is_set ? 1 : 0); };
  define("MEMBERS", fmt::format("{{ {} {} vec4 color; flat float depth; flat uint tag; }}",
                                choose(program.interpolation, {"", "noperspective", "flat"}),
                                choose(program.location, {"", "centroid", "sample"})));
  define("OUT", "MEMBERS o");
  define("VIEWPORTS", program.picks_viewport ? material.viewports.count : 0);
  define("LAYERS", program.picks_layer ? scene.layers : 0);
  define("SOURCE", choose(program.source,
                          {"i.color", "gl_FragCoord * vec4(1 / 256., 1 / 256., 1, 0.25)", "vec4(gl_PointCoord, 0, 1)",
                           "vec4(dFdxFine(i.color.rg), dFdyFine(i.color.ba)) * 4 + 0.5"}));
  define("DISCARD", choose(program.discard, {"", "if (hash % 3 == 0) discard", "if (c.a < 0.40625) discard"}));
  flag("HAS_VIEWS", scene.view_mask != 0);
  flag("CLIPS", program.clips);
  flag("CULLS", program.culls);
  flag("IS_FLAT", program.interpolation == Program::Interpolation::Flat);
  flag("READS_FACING", program.reads_facing);
  flag("READS_PRIMITIVE_ID", program.reads_primitive_id);
  flag("WRITES_DEPTH", program.writes_depth);
  flag("WRITES_MASK", program.writes_mask);
  flag("TESTS_EARLY", program.tests_early);

  std::map<ir::Stage, std::string> sources;
  const auto add = [&](ir::Stage stage, std::string_view body) { sources[stage] = head + std::string(body); };
  add(ir::Stage::Vertex, kVertexShader);
  add(ir::Stage::Fragment, outputs_of(scene, program) + std::string(kFragmentShader));
  if (program.relay == Program::Relay::Geometry) {
    const u32 corners = corner_count(assembly.topology);
    const bool has_neighbours = assembly.topology >= Topology::LinesWithAdjacency;
    define("INPUT_PRIMITIVE", fmt::format("{}{}", choose(corners - 1, {"points", "lines", "triangles"}),
                                          has_neighbours ? "_adjacency" : ""));
    define("OUTPUT_PRIMITIVE", choose(corners - 1, {"points", "line_strip", "triangle_strip"}));
    define("CORNERS", corners);
    define("FIRST", has_neighbours && corners == 2 ? 1 : 0);
    define("STRIDE", has_neighbours && corners == 3 ? 2 : 1);
    add(ir::Stage::Geometry, kGeometryShader);
  }
  if (program.relay == Program::Relay::Tessellation) {
    define("WINDING", assembly.domain_origin_is_lower_left ? "ccw" : "cw");
    add(ir::Stage::TessControl, kControlShader);
    add(ir::Stage::TessEvaluation, kEvaluationShader);
  }
  return sources;
}

}  // namespace weft::graphics::oracle
