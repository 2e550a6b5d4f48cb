// A workgroup's samples go through other code than one vector's, and must come out with the same bits.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "fixtures.h"
#include "image/decoded.h"

namespace weft::test {
namespace {

using abi::Filter;
using abi::Wrap;

// Two whole batches, and one whose last vectors do not fill a vector of quads.
constexpr u32 kGroupSize = 16, kGroups = 2 * 16 + 3, kInvocations = kGroupSize * kGroups;

ir::Module shader_of(std::string_view type, std::string_view body) {
  return from_glsl(fmt::format(R"(
    #extension GL_NV_compute_shader_derivatives : require
    layout(local_size_x = {}, derivative_group_linearNV) in;
    layout(binding = 0) buffer In {{ vec4 places[]; }};
    layout(binding = 1) buffer Out {{ vec4 results[]; }};
    layout(binding = 2) uniform {} T;
    void main() {{
      const vec4 at = places[gl_GlobalInvocationID.x];
      vec4 result = vec4(0);
      {};
      results[gl_GlobalInvocationID.x] = result;
    }})",
                               kGroupSize, type, body));
}

// Each vector is a stamp of pixels on a slanted plane. Now and then its two quads are levels apart.
std::vector<std::array<float, 4>> stamps_on_planes(Dice& dice) {
  std::vector<std::array<float, 4>> places(kInvocations);
  for (u32 first = 0; first < kInvocations; first += 8) {
    const float scale = std::exp2(dice.fraction(-8, -2, 16)), second_quad = dice.bits() % 4 == 0 ? 3 : 1;
    for (u32 axis = 0; axis < 4; ++axis) {
      const float start = dice.fraction(-1, 2, 999), along_x = dice.fraction(-1, 1, 99),
                  along_y = dice.fraction(-1, 1, 99);
      for (u32 lane = 0; lane < 8; ++lane)
        places[first + lane][axis] = start + scale * (lane < 4 ? 1 : second_quad) *
                                                 (along_x * (lane % 2 + (lane & 4) * 0.5F) + along_y * (lane >> 1 & 1));
    }
  }
  return places;
}

void expect_the_same_bits(const ir::Module& shader, const image::Image& shape, const abi::Sampler& sampler) {
  Dice dice(shape.format->bytes + sampler.anisotropy);
  const image::HostImage image = random_image(shape, dice);
  std::array views{image.view()};
  Dispatch dispatch = with_images(
      {.buffers = {stamps_on_planes(dice), Buffer(ir::Type::F32, 4 * kInvocations)}, .groups = {kGroups, 1, 1}}, views,
      {&sampler, 1});
  const Buffers expected = run(shader, dispatch);
  const std::vector<image::Texel> results = expected[1].as<image::Texel>();
  EXPECT_GT(std::set(results.begin(), results.end()).size(), kInvocations / 16);
  EXPECT_EQ(difference(expected, run(shader, dispatch, Engine::Jit)), "") << shape.format->name;
  dispatch.options.skip = {"batches"};
  EXPECT_EQ(difference(expected, run(shader, dispatch, Engine::Jit)), "") << shape.format->name << ", unbatched";
  if (std::exchange(views[0].texel.texel_class.margin, abi::Margin::None) == abi::Margin::None) return;
  EXPECT_EQ(difference(expected, run(shader, dispatch, Engine::Jit)), "") << shape.format->name << ", with no margin";
}

const image::Format* const kBytes = image::find_format("rgba8");

TEST(Batch, ChoosesLevelsByQuads) {
  const ir::Module shader = shader_of("sampler2D", "result = texture(T, at.xy)");
  for (const image::Format* format : {kBytes, &image::linear_light_format(), image::find_format("rgba16f")})
    expect_the_same_bits(shader, {format, {60, 37, 1}, 6}, kTrilinear);
  expect_the_same_bits(shader, {kBytes, {60, 37, 1}, 4},
                       {Filter::Nearest, Filter::Linear, Filter::Nearest, {Wrap::ClampToEdge, Wrap::MirroredRepeat}});
  expect_the_same_bits(shader, {kBytes, {60, 37, 1}, 1},
                       {Filter::Linear, Filter::Nearest, Filter::Linear, {Wrap::Repeat, Wrap::ClampToBorder}});
  expect_the_same_bits(shader, {kBytes, {60, 37, 1}, 6}, {});
}

TEST(Batch, NeedsNoEdgesWhereThereIsAMargin) {
  const ir::Module shader = shader_of("sampler2D", "result = texture(T, at.xy)");
  abi::Sampler sampler = kTrilinear;
  for (const abi::Margin margin : {abi::Margin::Readable, abi::Margin::Repeating}) {
    for (const Wrap across : {Wrap::Repeat, Wrap::ClampToEdge}) {
      sampler.wrap = {across, margin == abi::Margin::Readable ? Wrap::ClampToEdge : Wrap::Repeat};
      expect_the_same_bits(shader, {kBytes, {60, 37, 1}, 6, 1, nullptr, 1, margin}, sampler);
      expect_the_same_bits(shader, {image::find_format("rgba16f"), {5, 3, 1}, 1, 1, nullptr, 1, margin}, sampler);
    }
  }
}

TEST(Batch, TakesProbes) {
  abi::Sampler sampler = kTrilinear;
  sampler.anisotropy = 8;
  expect_the_same_bits(shader_of("sampler2D", "result = texture(T, at.xy)"), {kBytes, {64, 64, 1}, 7}, sampler);
  expect_the_same_bits(shader_of("sampler2D", "result.x = texture(T, at.xy, at.z).y"),
                       {image::find_format("rg16f"), {64, 64, 1}, 7}, sampler);
}

TEST(Batch, ServesCubesAndVolumes) {
  expect_the_same_bits(shader_of("samplerCube", "result = texture(T, at.xyz - 0.5)"), {kBytes, {32, 32, 1}, 6, 6},
                       kTrilinear);
  expect_the_same_bits(shader_of("sampler3D", "result = texture(T, at.xyz)"), {kBytes, {20, 17, 9}, 4}, kTrilinear);
}

TEST(Batch, MeasuresAQuadsStepsOnEachLanesOwnFace) {
  Dice dice(1);
  const image::HostImage image = random_image({kBytes, {32, 32, 1}, 6, 6}, dice);
  const std::array views{image.view()};
  const Dispatch dispatch = with_images(
      {.buffers = {stamps_on_planes(dice), Buffer(ir::Type::F32, 4 * kInvocations)}, .groups = {kGroups, 1, 1}}, views,
      {&kTrilinear, 1});
  const Buffers given_steps = run(
      shader_of("samplerCube", "result = textureGrad(T, at.xyz, dFdxCoarse(at.xyz), dFdyCoarse(at.xyz))"), dispatch);
  EXPECT_EQ(
      difference(given_steps, run(shader_of("samplerCube", "result = texture(T, at.xyz)"), dispatch, Engine::Jit)), "");
}

TEST(Batch, LeavesTheShadersControlFlowAsItWas) {
  const ir::Module shader = shader_of("sampler2D", R"(
      for (int i = 0; i < results.length() % 7 + 2; ++i) result = result.yzwx * at + texture(T, at.xy + i * result.xy);
      const vec4 kept = texture(T, at.zw);
      if (at.x > 1) result += textureLod(T, at.yz, 1);
      if (results.length() > 5) result -= kept * texture(T, at.wx);
      if (at.y > 1 && at.z > 1) return)");
  expect_the_same_bits(shader, {kBytes, {60, 37, 1}, 6}, kTrilinear);
}

}  // namespace
}  // namespace weft::test
