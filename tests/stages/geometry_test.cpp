#include <gmock/gmock.h>

#include <algorithm>

#include "drawing.h"

namespace weft::test {
namespace {

using graphics::Topology;
using testing::ElementsAre;

/// `body` reads `id[]`, and may call `emit(int)`.
Drawing emitting(const std::string& modes, const std::string& body, const graphics::Assembly& assembly, u32 vertices) {
  const std::string source = modes + R"(
    layout(location = 0) in int id[];
    layout(location = 0, xfb_offset = 0) out int result;
    layout(binding = 0) buffer Tally { uint tally; };
    void emit(int value) { result = value; EmitVertex(); }
    void main() {)" + body + "}";
  return {{{ir::Stage::Vertex, kNumberingShader}, {ir::Stage::Geometry, source}}, assembly, vertices};
}

TEST(GeometryShader, CutsStripsAndDropsWhatIsIncompleteOrPastItsMost) {
  Drawing drawing = emitting("layout(points) in; layout(triangle_strip, max_vertices = 9) out;",
                             "for (int i = 0; i < 12; ++i) { emit(i); if (i == 1 || i == 5) EndPrimitive(); }",
                             {Topology::Points}, 1);
  EXPECT_THAT(drawing.draw().captured<int>(), ElementsAre(2, 3, 4, 3, 5, 4, 6, 7, 8));
  drawing.assembly.last_vertex_provokes = true;
  EXPECT_THAT(drawing.draw().captured<int>(), ElementsAre(2, 3, 4, 4, 3, 5, 6, 7, 8));
}

TEST(GeometryShader, SeesAdjacentVertices) {
  const Drawing drawing = emitting("layout(triangles_adjacency) in; layout(points, max_vertices = 6) out;",
                                   "for (int i = 0; i < 6; ++i) emit(id[(i + id[0] / 1000) % 6]);",
                                   {Topology::TriangleStripWithAdjacency}, 8);
  EXPECT_THAT(drawing.draw().captured<int>(), ElementsAre(0, 1, 2, 6, 4, 3, 2, 5, 6, 7, 4, 0));
}

TEST(GeometryShader, GivesEachInvocationsVerticesInOrder) {
  Drawing drawing = emitting("layout(lines, invocations = 3) in; layout(points, max_vertices = 4) out;", R"(
    atomicAdd(tally, 1);
    for (int i = 0; i < 4; ++i) {
      if (i == (id[1] + gl_InvocationID) % 5) return;
      emit(((id[0] * 1000 + gl_PrimitiveIDIn) * 10 + gl_InvocationID) * 10 + i);
    })",
                             {Topology::LineStrip}, 100);
  drawing.instances = 2;
  std::vector<int> expected;
  for (int instance = 0; instance < 2; ++instance)
    for (int line = 0; line < 99; ++line)
      for (int invocation = 0; invocation < 3; ++invocation)
        for (int i = 0; i < (line + 1 + invocation) % 5; ++i)
          expected.push_back((((line + 100 * instance) * 1000 + line) * 10 + invocation) * 10 + i);
  const Drawn drawn = drawing.draw();
  EXPECT_EQ(drawn.captured<int>(), expected);
  EXPECT_EQ(drawn.storage[0], 594);
  EXPECT_EQ(drawn.counters.geometry_invocations, 594);
  EXPECT_EQ(drawn.counters.geometry_primitives, expected.size());
}

TEST(GeometryShader, MayAmplifyToItsLimits) {
  Drawing drawing =
      emitting("layout(points, invocations = 32) in; layout(points, max_vertices = 256) out;",
               "for (int i = 0; i < 256; ++i) emit((id[0] * 32 + gl_InvocationID) * 256 + i);", {Topology::Points}, 36);
  drawing.buffer_words[0] = 36 * 32 * 256;
  drawing.interprets = false;
  const std::vector<int> captured = drawing.draw().captured<int>();
  ASSERT_EQ(captured.size(), drawing.buffer_words[0]);
  EXPECT_EQ(captured.front(), 0);
  EXPECT_EQ(std::ranges::adjacent_find(captured, [](int a, int b) { return b != a + 1; }), captured.end());
}

TEST(GeometryShader, FeedsEachStreamsBuffersAndRasterisesOne) {
  const Drawn drawn =
      Drawing{.shaders = {{ir::Stage::Vertex, kNumberingShader},
                          {ir::Stage::Geometry, R"(
    layout(points) in;
    layout(points, max_vertices = 3) out;
    layout(location = 0) in int id[];
    layout(location = 0, stream = 1, xfb_buffer = 0, xfb_offset = 0) out int second;
    layout(location = 1, stream = 3, xfb_buffer = 2, xfb_offset = 0) out int fourth;
    void main() {
      gl_Position = vec4(-0.5, -0.5, 0, 1);
      gl_PointSize = 1;
      fourth = id[0];
      EmitStreamVertex(3);
      if (id[0] == 1) { second = 9; EmitStreamVertex(1); }
      gl_Position = vec4(0.5, 0.5, 0, 1);
      gl_PointSize = 1;
      EmitStreamVertex(0);
    })"},
                          {ir::Stage::Fragment, "layout(location = 0) out uint colour; void main() { colour = 1; }"}},
              .assembly = {Topology::Points},
              .vertices = 3,
              .extent = 2,
              .rasterised_stream = 1}
          .draw();
  EXPECT_THAT(drawn.buffers, ElementsAre(ElementsAre(9), ElementsAre(), ElementsAre(0, 1, 2), ElementsAre()));
  EXPECT_THAT(drawn.counters.primitives_generated, ElementsAre(3, 1, 0, 3));
  EXPECT_THAT(drawn.pixels, ElementsAre(1, 0, 0, 0));
}

TEST(GeometryShader, ChoosesLayerViewportAndIdAndPassesDistancesOn) {
  const Drawn drawn =
      Drawing{.shaders = {{ir::Stage::Vertex, R"(
    layout(location = 0, component = 2) out double wide;
    void main() {
      gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
      gl_ClipDistance[0] = gl_Position.x;
      wide = 5000000000.0lf;
    })"},
                          {ir::Stage::Geometry, R"(
    layout(triangles, invocations = 2) in;
    layout(triangle_strip, max_vertices = 3) out;
    in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[1]; } gl_in[];
    layout(location = 0, component = 2) in double wide[];
    void main() {
      for (int i = 0; i < 3; ++i) {
        gl_Position = gl_in[i].gl_Position;
        gl_ClipDistance[0] = gl_InvocationID == 0 ? gl_in[i].gl_ClipDistance[0] : 1;
        gl_Layer = gl_ViewportIndex = gl_InvocationID;
        gl_PrimitiveID = int(wide[i] - 4999999993.0lf);
        EmitVertex();
      }
    })"},
                          {ir::Stage::Fragment,
                           "layout(location = 0) out uint c; void main() { c = gl_PrimitiveID + gl_Layer; }"}},
              .vertices = 3,
              .extent = 2,
              .layers = 2}
          .draw();
  EXPECT_THAT(drawn.pixels, ElementsAre(0, 7, 0, 7, 0, 0, 8, 8));
}

}  // namespace
}  // namespace weft::test
