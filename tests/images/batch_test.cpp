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

TEST(Batch, GivesEachLaneItsOwnDescriptors) {
  Dice dice(1);
  const image::Format* const halves = image::find_format("rgba16f");
  // The first four are of one class.
  const std::array images{random_image({kBytes, {60, 37, 1}, 6}, dice), random_image({kBytes, {9, 64, 1}, 3}, dice),
                          random_image({kBytes, {16, 16, 1}, 5}, dice), random_image({kBytes, {3, 2, 1}, 2}, dice),
                          random_image({kBytes, {30, 20, 1}, 1}, dice), random_image({kBytes, {8, 50, 1}, 1}, dice),
                          random_image({halves, {12, 21, 1}, 1}, dice), random_image({halves, {40, 7, 1}, 1}, dice)};
  std::array<abi::ImageView, images.size() + 1> views{};
  std::array<abi::Sampler, views.size()> samplers;
  for (u32 i = 0; i < views.size(); ++i) {
    views[i] = i < images.size() ? images[i].view() : abi::kNullImage;
    samplers[i] = kTrilinear;
    samplers[i].lod_bias = static_cast<float>(i) / 4;
  }
  const Dispatch dispatch = with_images(
      {.buffers = {stamps_on_planes(dice), Buffer(ir::Type::F32, 4 * kInvocations)}, .groups = {kGroups, 1, 1}}, views,
      samplers);
  // Each 64 invocations change their index at another pace, and within another range.
  const ir::Module shader = from_glsl(R"(
    #extension GL_NV_compute_shader_derivatives : require
    #extension GL_EXT_nonuniform_qualifier : require
    layout(local_size_x = 16, derivative_group_linearNV) in;
    layout(binding = 0) buffer In { vec4 places[]; };
    layout(binding = 1) buffer Out { vec4 results[]; };
    layout(binding = 2) uniform sampler2D both[9];
    layout(binding = 2) uniform texture2D images[9];
    layout(binding = 2) uniform sampler samplers[9];
    const uvec3 kWays[] = {{0, 0, 4}, {2, 0, 4}, {3, 0, 9}, {0, 0, 9}, {2, 4, 2}, {5, 0, 9}, {1, 6, 2}, {2, 6, 3}, {4, 0, 4}};
    void main() {
      const uint id = gl_GlobalInvocationID.x;
      const uvec3 way = kWays[id / 64];
      const uint i = way.y + ((id >> way.x) * 0x9e3779b9 >> 16) % way.z;
      const vec4 at = places[id];
      results[id] = texture(both[nonuniformEXT(i)], at.xy) + 2 * textureLod(both[nonuniformEXT(i)], at.zw, at.x) +
                    3 * texture(sampler2D(images[nonuniformEXT(i)], samplers[1]), at.yz) +
                    4 * textureLod(sampler2D(images[0], samplers[nonuniformEXT(i)]), at.xw, 1) +
                    5 * texelFetch(both[nonuniformEXT(i)], ivec2(id & 1, id >> 1 & 1) + ivec2(id >> 1 & 2, 0), 0) +
                    6 * textureGather(both[nonuniformEXT(i)], at.wz);
    })");
  const std::vector<image::Texel> results = run_everywhere(shader, dispatch)[1].as<image::Texel>();
  EXPECT_GT(std::set(results.begin(), results.end()).size(), kInvocations / 2);
}

TEST(Batch, KeepsInfiniteHalvesFromSpreading) {
  const image::HostImage image({image::find_format("rgba16f"), {4, 4, 1}, 1, 1, nullptr, 1, abi::Margin::Readable});
  std::ranges::fill(image.contents(), std::byte{0xff});
  for (u32 y = 0; y < 4; ++y)
    for (u32 x = 0; x < 4; ++x)
      encode_texel(*image.format, texel_of({x == 1 && y == 1 ? INFINITY : 2, -0.0, static_cast<float>(x + 4 * y), 1}),
                   image.texel(0, 0, {x, y, 0}));
  std::vector<std::array<float, 4>> places(kInvocations), expected(kInvocations);
  for (u32 i = 0; i < kInvocations; ++i) {
    const float x = static_cast<float>(i % 7) / 2, y = static_cast<float>(i / 7 % 7) / 2;
    places[i] = {(x + 0.5F) / 4, (y + 0.5F) / 4};
    expected[i] = {std::abs(x - 1) < 1 && std::abs(y - 1) < 1 ? INFINITY : 2, 0, x + 4 * y, 1};
  }
  const std::array views{image.view()};
  const abi::Sampler sampler{Filter::Linear, Filter::Linear, Filter::Nearest, {Wrap::ClampToEdge, Wrap::ClampToEdge}};
  const Buffers out = run_everywhere(
      shader_of("sampler2D", "result = textureLod(T, at.xy, 0)"),
      with_images({.buffers = {places, Buffer(ir::Type::F32, 4 * kInvocations)}, .groups = {kGroups, 1, 1}}, views,
                  {&sampler, 1}));
  EXPECT_EQ(difference({expected}, {out[1]}), "");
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
