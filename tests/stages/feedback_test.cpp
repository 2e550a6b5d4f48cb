#include <gmock/gmock.h>

#include <numeric>

#include "drawing.h"

namespace weft::test {
namespace {

using graphics::Topology;
using testing::ElementsAre;

const std::string kCapturingShader =
    "layout(location = 0, xfb_offset = 0) out int id; void main() { id = gl_VertexIndex + 100 * gl_InstanceIndex; }";

std::vector<int> captured_ids(const graphics::Assembly& assembly, u32 vertices, u32 instances = 1) {
  return Drawing{{{ir::Stage::Vertex, kCapturingShader}}, assembly, vertices, instances}.draw().captured<int>();
}

TEST(Feedback, ListsWholePrimitivesWithTheProvokingVertexInPlace) {
  EXPECT_THAT(captured_ids({Topology::Lines}, 3, 2), ElementsAre(0, 1, 100, 101));
  EXPECT_THAT(captured_ids({Topology::TriangleStrip}, 4), ElementsAre(0, 1, 2, 1, 3, 2));
  EXPECT_THAT(captured_ids({.topology = Topology::TriangleStrip, .last_vertex_provokes = true}, 4),
              ElementsAre(0, 1, 2, 2, 1, 3));
  EXPECT_THAT(captured_ids({Topology::TriangleFan}, 4), ElementsAre(1, 2, 0, 2, 3, 0));
  EXPECT_THAT(captured_ids({Topology::LineStripWithAdjacency}, 5), ElementsAre(1, 2, 2, 3));
}

TEST(Feedback, KeepsTheOrderOfManyBatches) {
  std::vector<int> expected(70'000);
  std::iota(expected.begin(), expected.end(), 0);
  const Drawing drawing{.shaders = {{ir::Stage::Vertex, kCapturingShader}},
                        .assembly = {Topology::Points},
                        .vertices = 70'100,
                        .buffer_words = {70'000},
                        .interprets = false};
  EXPECT_EQ(drawing.draw().captured<int>(), expected);
}

TEST(Feedback, PlacesEachTypeAtItsOffsetAndLeavesTheGaps) {
  const Drawn drawn = Drawing{{{ir::Stage::Vertex, R"(
    layout(xfb_buffer = 1, xfb_stride = 32) out;
    layout(location = 0, xfb_buffer = 1, xfb_offset = 8) out double wide;
    layout(location = 0, component = 2, xfb_buffer = 1, xfb_offset = 16) out double never_written;
    layout(location = 1, xfb_buffer = 1, xfb_offset = 0) out f16vec2 halves;
    layout(location = 2, xfb_buffer = 1, xfb_offset = 24) out int16_t narrow;
    layout(location = 3, xfb_buffer = 2) out Block { float skipped; layout(xfb_offset = 4) uint list[2]; };
    layout(xfb_buffer = 3) out gl_PerVertex { layout(xfb_offset = 0) float gl_PointSize; };
    void main() {
      wide = 1.0lf + exp2(-52.0);
      halves = f16vec2(1, -2);
      narrow = -2s;
      skipped = 1;
      list[gl_VertexIndex] = 7;
      list[1 - gl_VertexIndex] = 8;
      gl_PointSize = 3;
    })"}},
                              {Topology::Points},
                              1}
                          .draw();
  EXPECT_THAT(drawn.buffers[0], testing::IsEmpty());
  EXPECT_THAT(drawn.buffers[1],
              ElementsAre(0xc0003c00, kUntouchedWord, 1, 0x3ff00000, 0, 0, 0xcdcdfffe, kUntouchedWord));
  EXPECT_THAT(drawn.buffers[2], ElementsAre(kUntouchedWord, 7, 8));
  EXPECT_THAT(drawn.captured<float>(3), ElementsAre(3));
}

TEST(Feedback, StopsAtThePrimitiveThatAnyBufferHasNoRoomFor) {
  const Drawn drawn = Drawing{
      .shaders = {{ir::Stage::Vertex, R"(
    layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out int first;
    layout(location = 1, xfb_buffer = 1, xfb_offset = 0) out ivec2 second;
    void main() { second = ivec2(first = gl_VertexIndex); })"}},
      .vertices = 12,
      .buffer_words = {
          100, 17}}.draw();
  EXPECT_THAT(drawn.buffers[0], ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(drawn.buffers[1].size(), 12);
  EXPECT_THAT(drawn.counters.primitives_captured, ElementsAre(2, 0, 0, 0));
  EXPECT_THAT(drawn.counters.primitives_needing_capture, ElementsAre(4, 0, 0, 0));
}

}  // namespace
}  // namespace weft::test
