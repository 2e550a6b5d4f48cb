#include <gmock/gmock.h>

#include "drawing.h"
#include "graphics/tessellation/tessellator.h"
#include "weft/error.h"

namespace weft::test {
namespace {

using testing::ElementsAre;

Drawing tessellating(const std::string& control, const std::string& evaluation, u32 patch_size, u32 patches) {
  return {{{ir::Stage::Vertex, kNumberingShader},
           {ir::Stage::TessControl, "layout(location = 0) in int id[];" + control},
           {ir::Stage::TessEvaluation, evaluation}},
          {.topology = graphics::Topology::Patches, .patch_size = patch_size},
          patch_size * patches};
}

/// Sets every level to `level`, and has only one vertex.
std::string control_with_level(const std::string& level) {
  return "layout(vertices = 1) out; void main() { for (int i = 0; i < 4; ++i) "
         "gl_TessLevelOuter[i] = gl_TessLevelInner[i / 2] = " +
         level + "; }";
}

/// For each corner of each primitive, u, v and the patch's id.
std::vector<float> expected_points(const graphics::TessellationMode& mode, u32 patches, auto level_of) {
  std::vector<float> expected;
  graphics::Tessellator tessellator(mode);
  for (u32 patch = 0; patch < patches; ++patch) {
    const float level = level_of(patch);
    const graphics::DomainMesh& mesh = tessellator.tessellate({{level, level, level, level}, {level, level}});
    for (const u16 corner : mesh.corners)
      expected.insert(expected.end(), {mesh.points[corner].u, mesh.points[corner].v, static_cast<float>(patch)});
  }
  return expected;
}

TEST(Tessellation, GivesEachPatchItsOwnMeshInOrder) {
  Drawing drawing = tessellating(control_with_level("id[0] / 32 % 7 * 0.75"), R"(
    layout(triangles, fractional_odd_spacing, cw) in;
    layout(location = 0, xfb_offset = 0) out vec3 point;
    void main() { point = vec3(1 - gl_TessCoord.y - gl_TessCoord.z, gl_TessCoord.y, gl_PrimitiveID); })",
                                 32, 2100);
  drawing.assembly.domain_origin_is_lower_left = true;
  drawing.buffer_words[0] = 320'000;
  drawing.interprets = false;
  const Drawn drawn = drawing.draw();
  EXPECT_EQ(drawn.captured<float>(),
            expected_points({graphics::Domain::Triangles, graphics::Spacing::FractionalOdd, false, true, true}, 2100,
                            [](u32 patch) { return patch % 7 * 0.75F; }));
  EXPECT_EQ(drawn.counters.control_patches, 2100);
}

TEST(Tessellation, SharesOutputsWithinAPatchAcrossBarriers) {
  const Drawn drawn = tessellating(R"(
    layout(vertices = 5) out;
    layout(location = 0) out Each { int list[3]; double wide; } each[];
    layout(location = 4) patch out int sums[2];
    layout(binding = 0) buffer Tally { uint tally; };
    void main() {
      atomicAdd(tally, 1);
      for (int i = 0; i < 3; ++i) each[gl_InvocationID].list[(i + gl_PrimitiveID) % 3] = id[i % gl_PatchVerticesIn] + gl_InvocationID;
      barrier();
      if (gl_InvocationID == 4) sums[gl_PrimitiveID & 1] = each[0].list[1] + each[3].list[gl_PrimitiveID % 3];
      barrier();
      each[gl_InvocationID].wide = 1e10lf + sums[gl_PrimitiveID & 1];
      gl_TessLevelOuter[gl_InvocationID & 1] = 1;
    })",
                                   R"(
    layout(isolines, point_mode) in;
    layout(location = 0) in Each { int list[3]; double wide; } each[];
    layout(location = 4) patch in int sums[2];
    layout(location = 0, xfb_offset = 0) out ivec3 result;
    layout(binding = 0) buffer Tally { uint tally, points; };
    void main() {
      atomicAdd(points, 1);
      const int at = int(gl_TessCoord.x) * (gl_PatchVerticesIn - 1);
      result = ivec3(each[at].list[gl_PrimitiveID % 3], each[at].wide - 1e10lf, sums[~gl_PrimitiveID & 1] + gl_TessLevelOuter[1]);
    })",
                                   2, 11)
                          .draw();
  std::vector<int> expected;
  for (int patch = 0; patch < 11; ++patch) {
    const int sum = 2 * patch + (patch % 3 == 0 ? 1 : 0) + 2 * patch + 3;
    expected.insert(expected.end(), {2 * patch, sum, 1, 2 * patch + 4, sum, 1});
  }
  EXPECT_EQ(drawn.captured<int>(), expected);
  EXPECT_THAT(drawn.storage, ElementsAre(55, 22, 0, 0));
  EXPECT_EQ(drawn.counters.evaluation_invocations, 22);
}

TEST(Tessellation, CutsALargePatchForAGeometryShader) {
  Drawing drawing = tessellating(control_with_level("id[0] == 1 ? 24 : 2"), R"(
    layout(quads) in;
    layout(location = 0) out vec2 uv;
    void main() { uv = gl_TessCoord.xy; })",
                                 1, 3);
  drawing.shaders[ir::Stage::Geometry] = R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 40) out;
    layout(location = 0) in vec2 uv[];
    layout(location = 0, xfb_offset = 0) out vec3 point;
    void main() { for (int i = 0; i < 3; ++i) { point = vec3(uv[i], gl_PrimitiveIDIn); EmitVertex(); } })";
  drawing.buffer_words[0] = 11'000;
  EXPECT_EQ(drawing.draw().captured<float>(),
            expected_points({graphics::Domain::Quads}, 3, [](u32 patch) { return patch == 1 ? 24 : 2; }));
}

TEST(Tessellation, CoversEachPixelOnceBetweenPatchesOfDifferentLevels) {
  Drawing drawing = tessellating(R"(
    layout(vertices = 1) out;
    void main() {
      gl_TessLevelOuter = float[](2.3 + 5 * id[0], 64, 7.3 + 5 * id[0], 1);
      gl_TessLevelInner = float[](3.1, 30 * id[0]);
    })",
                                 R"(
    layout(quads, fractional_even_spacing) in;
    void main() {
      const vec2 at = vec2(gl_TessCoord.x + gl_PrimitiveID - 1, 2 * gl_TessCoord.y - 1);
      gl_Position = vec4(1.3 * at.x + 0.2 * at.y * at.y, at.y, 0, 1);
    })",
                                 1, 2);
  drawing.shaders[ir::Stage::Fragment] = "layout(location = 0) out uint c; void main() { c = 1 + gl_PrimitiveID; }";
  drawing.extent = 32;
  const Drawn drawn = drawing.draw();
  EXPECT_EQ(drawn.counters.samples_passed, 32 * 32);
  EXPECT_THAT(drawn.pixels, testing::Each(testing::AnyOf(1, 2)));
  EXPECT_EQ(drawn.pixels.front(), 1);
  EXPECT_EQ(drawn.pixels.back(), 2);
}

TEST(Tessellation, PassesNarrowTypesThroughEveryStage) {
  Drawing drawing = tessellating(R"(
    layout(vertices = 1) out;
    layout(location = 0) out float16_t scale[];
    layout(location = 1) patch out int16_t bias;
    void main() {
      scale[gl_InvocationID] = 8.0hf;
      bias = int16_t(id[0] - 3);
      gl_TessLevelOuter = float[](1, 1, 1, 1);
    })",
                                 R"(
    layout(quads) in;
    layout(location = 0) in float16_t scale[];
    layout(location = 1) patch in int16_t bias;
    layout(location = 0) out f16vec2 ramp;
    layout(location = 1) flat out int16_t same;
    void main() {
      gl_Position = vec4(2 * gl_TessCoord.xy - 1, 0, 1);
      ramp = f16vec2(gl_TessCoord) * scale[0];
      same = bias;
    })",
                                 1, 1);
  drawing.shaders[ir::Stage::Fragment] = R"(
    layout(location = 0) in f16vec2 ramp;
    layout(location = 1) flat in int16_t same;
    layout(location = 0) out uint16_t colour;
    void main() { colour = uint16_t(int(round(ramp.x)) + 10 * int(round(ramp.y)) + int(same)); })";
  drawing.extent = 2;
  EXPECT_THAT(drawing.draw().pixels, ElementsAre(19, 23, 59, 63));
}

TEST(Tessellation, RefusesADrawThatDoesNotFitItsPipeline) {
  const auto is_refused = [](const char* cause) { return testing::ThrowsMessage<Error>(testing::HasSubstr(cause)); };
  Drawing drawing = tessellating(control_with_level("1"), "layout(quads) in; void main() {}", 33, 1);
  const auto draw = [&] { drawing.draw(); };
  EXPECT_THAT(draw, is_refused("must have 1 to 32"));
  drawing.assembly = {};
  EXPECT_THAT(draw, is_refused("must be of patches"));
  drawing.shaders.erase(ir::Stage::TessControl);
  EXPECT_THAT(draw, is_refused("only one of the two"));
}

}  // namespace
}  // namespace weft::test
