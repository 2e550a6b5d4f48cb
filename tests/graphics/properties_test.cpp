// What must hold even where the reference cannot call a sample.
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "oracle/player.h"
#include "oracle/random_scene.h"
#include "oracle/reference.h"

namespace weft::graphics::oracle {
namespace {

/// One material that draws to colour, depth and stencil, and counts each sample's fragments in the last.
Scene counting_scene(u32 samples) {
  Scene scene{.width = 141, .height = 75, .samples = samples, .area = {0, 0, 141, 75}};
  scene.targets[0].format = image::find_format("r8g8b8a8_unorm");
  scene.targets[kDepth] = {.format = image::find_format("d32_sfloat"), .clear_value = {std::bit_cast<u32>(1.0F)}};
  scene.targets[kStencil].format = image::find_format("s8_uint");
  Material& material = scene.materials.emplace_back();
  material.viewports.viewports[0] = {0, 0, 141, 75};
  material.viewports.scissors[0] = scene.area;
  for (u32 i = 0; i < kInputCount; ++i)
    material.vertex_input.attributes[i] = {image::find_format("r32g32b32a32_sfloat"), i};
  material.vertex_input.rates[kOffset].is_per_instance = true;
  material.state.multisampling.samples = samples;
  DepthStencil& tests = material.state.depth_stencil;
  tests.tests_stencil = true;
  tests.front.on_pass = tests.back.on_pass = StencilOp::IncrementClamp;
  return scene;
}

Mesh mesh_at(const Scene& scene, const std::vector<Float4>& positions, const Float4& color = {1, 0.5F, 0.25F, 1}) {
  Mesh mesh{.draw = {.count = static_cast<u32>(positions.size())}};
  store(mesh, scene.materials[0], kPosition, positions);
  store(mesh, scene.materials[0], kColor, std::vector(positions.size(), color));
  return mesh;
}

/// How many samples were not drawn exactly `times` times.
u32 miscounted(const Frame& frame, u32 times) {
  const Canvas& counts = frame.targets[kStencil];
  u32 wrong = 0;
  for_each_sample(counts.shape, [&](auto... at) { wrong += static_cast<u32>(*counts.texel(at...)) != times; });
  return wrong;
}

/// A jittered grid of triangles from -reach to reach, each corner made by `lift(x, y)`.
template <class Lift>
std::vector<Float4> sheet(Dice& dice, u32 cells, float reach, Lift lift) {
  std::vector<Float4> corners, triangles;
  const auto along = [&](u32 i) {
    const float jitter = i % cells == 0 || dice.one_in(3) ? 0 : dice.real(-0.2F, 0.2F);
    return ((static_cast<float>(i) + jitter) / static_cast<float>(cells) * 2 - 1) * reach;
  };
  for (u32 row = 0; row <= cells; ++row) {
    for (u32 column = 0; column <= cells; ++column) {
      const float x = along(column), y = along(row);
      corners.push_back(lift(x, y));
    }
  }
  for (u32 row = 0; row < cells; ++row) {
    for (u32 column = 0; column < cells; ++column) {
      const u32 a = row * (cells + 1) + column, b = a + 1, c = b + cells, d = c + 1;
      for (const u32 corner : dice.one_in(2) ? std::array{a, b, c, c, b, d} : std::array{a, d, b, d, c, a})
        triangles.push_back(corners[corner]);
    }
  }
  return triangles;
}

// As on a floor that passes close under the eye. The first depth needs clipping, and the second does not.
TEST(Interpolation, IsPreciseWhicheverCornerIsNearTheEye) {
  for (const float near_w : {0.0F, 0.001F}) {
    std::vector<Float4> positions{{0.03F, 0.25F, 0, near_w}, {-9, -20, 1, 30}, {-1, -15, 1, 20}};
    std::vector<Float4> colors{{0, 0, 0, 0}, {1, 0, 0, 0}, {0.5F, 0, 0, 0}};
    std::vector<std::vector<float>> reds;
    for (u32 turn = 0; turn < 3; ++turn) {
      Scene scene = counting_scene(1);
      scene.targets[0].format = image::find_format("r32_sfloat");
      Mesh mesh = mesh_at(scene, positions);
      store(mesh, scene.materials[0], kColor, colors);
      scene.steps = {mesh};
      const Frame frame = Player(scene).play();
      std::vector<float>& red = reds.emplace_back();
      for_each_sample(frame.targets[0].shape, [&](auto... at) {
        std::memcpy(&red.emplace_back(), frame.targets[0].texel(at...), sizeof(float));
      });
      std::rotate(positions.begin(), positions.begin() + 1, positions.end());
      std::rotate(colors.begin(), colors.begin() + 1, colors.end());
    }
    EXPECT_GT(std::ranges::max(reds[1]), 0.5F);
    for (const u32 turn : {0, 2})
      EXPECT_THAT(reds[turn], testing::Pointwise(testing::FloatNear(1e-4), reds[1])) << near_w;
  }
}

class Properties : public testing::TestWithParam<u32> {};

INSTANTIATE_TEST_SUITE_P(Samples, Properties, testing::Values(1U, 2U, 4U, 8U), testing::PrintToStringParamName());

TEST_P(Properties, SharedEdgesAreWatertight) {
  Dice dice(1);
  Scene scene = counting_scene(GetParam());
  const Player player(scene);
  for (const auto& [cells, reach] :
       {std::pair{1U, 1.0F}, {47U, 1.0F}, {9U, 1.3F}, {4U, 300.0F}, {2U, 1e5F}, {3U, 1e9F}}) {
    scene.steps = {mesh_at(scene, sheet(dice, cells, reach, [&](float x, float y) {
                             const float w = dice.pick({1.0F, 0.7F, 3.0F});
                             return Float4{x * w, y * w, w / 2, w};
                           }))};
    EXPECT_EQ(miscounted(player.play(2), 1), 0U) << cells << " cells that reach " << reach;
  }
}

TEST_P(Properties, EdgesThatTheNearPlaneCutsAreWatertight) {
  Dice dice(2);
  Scene scene = counting_scene(GetParam());
  const Player player(scene);
  for (const u32 cells : {2U, 5U, 12U, 31U}) {
    // A slope that fills the view and goes on behind the eye.
    scene.steps = {mesh_at(scene, sheet(dice, cells, 40, [](float x, float y) {
                             const float w = 2 + 0.45F * y + 0.2F * x;
                             return Float4{x, y, w - 0.3F, w};
                           }))};
    EXPECT_EQ(miscounted(player.play(2), 1), 0U) << cells << " cells";
  }
}

TEST_P(Properties, AnotherShaderMeetsTheSameDepths) {
  Dice dice(3);
  Scene scene = counting_scene(GetParam());
  scene.materials.push_back(scene.materials[0]);
  scene.materials[0].state.depth_stencil = {.tests_depth = true, .writes_depth = true};
  scene.materials[0].state.blending.targets[0].write_mask = 0;
  scene.materials[1].state.depth_stencil.tests_depth = true;
  scene.materials[1].state.depth_stencil.compare = Compare::Equal;
  scene.materials[1].program = {.source = Program::Source::FragCoord, .discard = Program::Discard::ByAlpha};
  Mesh mesh = mesh_at(scene, sheet(dice, 11, 1.2F, [&](float x, float y) {
                        const float w = dice.real(0.3F, 0.5F);  // So that the second shader discards nothing.
                        return Float4{x * w, y * w, dice.real(0, w), w};
                      }));
  scene.steps = {mesh};
  mesh.material = 1;
  scene.steps.emplace_back(mesh);
  EXPECT_EQ(miscounted(Player(scene).play(), 1), 0U);
}

TEST_P(Properties, WildVerticesDoNoHarm) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity(), kMost = std::numeric_limits<float>::max();
  for (const Topology topology : {Topology::Points, Topology::LineStrip, Topology::TriangleStrip}) {
    Dice dice(4);
    const auto wild = [&] {
      return dice.one_in(3) ? dice.pick({NAN, kInfinity, -kInfinity, kMost, -kMost, 1e20F, -3e9F, 7e4F, 1e-30F, 1e-42F,
                                         0.0F, -0.0F})
                            : dice.real(-0.5F, 1);
    };
    Scene scene = counting_scene(GetParam());
    scene.materials[0].state.depth_stencil.tests_depth = scene.materials[0].state.depth_stencil.writes_depth = true;
    scene.materials.push_back(scene.materials[0]);
    Material& material = scene.materials[0];
    material.state.assembly.topology = topology;
    material.state.rasterization.clips_depth = GetParam() == 1;
    material.program.clips = GetParam() == 1;
    const Rect fence = material.viewports.scissors[0] = {50, 11, 30, 23};

    std::vector<Float4> positions(400), extras(400);
    for (Float4& position : positions) position = {wild(), wild(), wild(), wild()};
    for (Float4& extra : extras) extra = {wild(), wild(), wild(), wild()};
    Mesh mesh = mesh_at(scene, positions), strays = mesh;
    store(mesh, material, kExtra, extras);
    const u32 indices[] = {0, 1, 400, 0x7fffffff, 2, 0xfffffffe, 0x10000000, 3, 0xffffffff};
    strays.indices.resize(sizeof indices);
    std::memcpy(strays.indices.data(), indices, sizeof indices);
    strays.draw = {.indices = {.index_bytes = 4}, .count = 5000, .vertex_offset = -1};
    Mesh after = mesh_at(scene, {{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}});
    after.material = 1;
    scene.steps = {mesh, strays, Clear{.aspect = image::Format::Aspect::Stencil, .rect = fence}, after};

    const Player player(scene);
    const Frame frame = player.play(3);
    scene.steps = {after};
    EXPECT_EQ(Reference(scene).faults_in(frame), "");
  }
}

TEST(Reference, NoticesOneWrongSample) {
  Scene scene = counting_scene(4);
  scene.steps = {mesh_at(scene, {{-1, -1, 0, 1}, {0.3F, -0.2F, 1, 2}, {-0.9F, 0.8F, 0, 1}})};
  const Reference reference(scene);
  const Frame right = Player(scene).play();
  EXPECT_EQ(reference.faults_in(right), "");
  for (const u32 target : {0U, kDepth, kStencil}) {
    Frame wrong = right;
    wrong.targets[target].texel(20, 30, 0, 2)[target == kDepth ? 2 : 0] ^= std::byte{1};
    EXPECT_NE(reference.faults_in(wrong), "") << target;
  }
}

}  // namespace
}  // namespace weft::graphics::oracle
