// Fragment shaders as compute shaders: their inputs, derivatives, implicit LOD and discards.
#include "opt/fragment.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fixtures.h"
#include "glsl/compile.h"
#include "spirv/reader.h"
#include "weft/error.h"

namespace weft::test {
namespace {

using Color = std::array<float, 4>;
using testing::FloatNear;
using testing::Pointwise;

// Odd, so that the last quads hang over both edges.
constexpr u32 kWidth = 11, kHeight = 9;

ir::Module fragment_shader(std::string_view source) {
  return spirv::read(glsl::compile(fmt::format(R"(#version 460
    #extension GL_EXT_demote_to_helper_invocation : require
    #extension GL_ARB_sparse_texture_clamp : require
    layout(location = 0) out vec4 color;
    layout(binding = 1) uniform sampler2D levels;
    #define P gl_FragCoord.xy
    {})",
                                               source),
                                   {.stage = ir::Stage::Fragment}));
}

/// A texture of 16 x 16 in which each level holds its own number.
runtime::HostImage numbered_levels() {
  runtime::HostImage image({.format = ir::find_format("r32f"), .extent = {16, 16, 1}, .levels = 5});
  auto* texels = reinterpret_cast<float*>(image.data);
  for (u32 level = 0; level < image.levels; ++level)
    std::fill(texels + image.level_offset(level), texels + image.level_offset(level + 1), level);
  return image;
}

/// Renders on every engine, over pixels of -1, and compares each with `expected(x, y)` at its centre.
template <class Expected>
void expect_pixels(std::string_view source, Expected expected, u32 subgroup_size = 8) {
  ir::Module module = fragment_shader(source);
  opt::fragment_to_compute(module);
  const runtime::HostImage levels = numbered_levels();
  const abi::ImageView levels_view = levels.view();
  const abi::Sampler sampler{.mipmap = abi::Filter::Linear};
  abi::ImageView target = ir::Image{.format = ir::find_format("rgba32f"), .extent = {kWidth, kHeight, 1}}.view();
  Dispatch dispatch{.buffers = {std::vector<float>(4 * kWidth * kHeight, -1), {}}, .groups = {2, 2, 1}};
  dispatch.options.subgroup_size = subgroup_size;
  dispatch.adjust = [&](abi::Launch&, std::span<abi::Descriptor> descriptors) {
    target.data = descriptors[0].data;
    descriptors[0].image = &target;
    descriptors[1] = {.image = &levels_view, .sampler = &sampler};
  };
  const std::vector<Color> pixels = run_everywhere(module, dispatch)[0].as<Color>();
  for (u32 y = 0; y < kHeight; ++y)
    for (u32 x = 0; x < kWidth; ++x)
      ASSERT_THAT(pixels[y * kWidth + x], Pointwise(FloatNear(2e-4), expected(x + 0.5F, y + 0.5F))) << x << ", " << y;
}

constexpr Color kUntouched{-1, -1, -1, -1};

TEST(Fragment, KnowsItsPlace) {
  expect_pixels("layout(location = 0) in vec2 uv; void main() { color = vec4(P, uv); }", [](float x, float y) {
    return Color{x, y, x / kWidth, y / kHeight};
  });
}

TEST(Fragment, TakesDerivativesOverQuadsAtEverySubgroupSize) {
  // The first pixel of the quad.
  const auto corner = [](float at) { return static_cast<float>(static_cast<u32>(at) & ~1U) + 0.5F; };
  for (const u32 subgroup_size : {4, 8, 16, 32, 64}) {
    expect_pixels(
        "void main() { color = vec4(dFdxFine(P.x * P.y), dFdyFine(P.x * P.y), dFdxCoarse(P.x * P.y), dFdy(P.y * P.y)); "
        "}",
        [&](float x, float y) {
          return Color{y, x, corner(y), 2 * corner(y) + 1};
        },
        subgroup_size);
  }
}

TEST(Fragment, ChoosesLevelsByHowFastCoordinatesMove) {
  expect_pixels(R"(void main() {
      color = vec4(texture(levels, P * vec2(2, 4) / 16).r, texture(levels, P * 3 / 16, 0.5).r,
                   textureClampARB(levels, P / 16, 2.25).r, texture(levels, P / 64).r);
    })",
                [](float, float) {
                  return Color{2, 1.5849625 + 0.5, 2.25, 0};
                });
  expect_pixels("void main() { color = vec4(textureQueryLod(levels, P * 4), textureQueryLod(levels, P / 64)); }",
                [](float, float) {
                  return Color{4, 6, 0, -2};
                });
}

TEST(Fragment, KeepsItsDerivativesBesideADiscardedPixel) {
  const auto expected = [](float x, float y) {
    return static_cast<u32>(x + y) % 3 == 0 ? kUntouched : Color{3, 2, 0, 1};
  };
  for (const char* leave : {"discard", "demote"}) {
    expect_pixels(fmt::format(R"(
      void cut() {{ if (int(P.x + P.y) % 3 == 0) {}; }}
      void main() {{
        cut();
        color = vec4(dFdx(3 * P.x), texture(levels, P / 4).r, helperInvocationEXT(), 1);
      }})",
                              leave),
                  expected);
  }
}

TEST(Fragment, LeavesALoopByDiscarding) {
  expect_pixels(R"(void main() {
      float n = 0;
      while (n != P.x - 3.5) if (++n > 20) discard;
      color = vec4(n);
      dFdx(n);
    })",
                [](float x, float) {
                  return x < 3 ? kUntouched : Color{x - 3.5F, x - 3.5F, x - 3.5F, x - 3.5F};
                });
}

TEST(Fragment, StartsItsVariablesAtZero) {
  expect_pixels(R"(
    float total;
    void add(out vec4 sum) { float counts[3]; for (float i; i++ < 3;) sum += ++counts[int(P.x) % 3]; }
    void main() { add(color); color.a = total++; })",
                [](float, float) {
                  return Color{6, 6, 6, 0};
                });
}

TEST(Fragment, MayWriteOnlyItsColour) {
  ir::Module module =
      fragment_shader("layout(binding = 2) buffer B { uint n; } counter; void main() { color.r = counter.n++; }");
  EXPECT_THAT([&] { opt::fragment_to_compute(module); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("'counter' is writable")));
}

}  // namespace
}  // namespace weft::test
