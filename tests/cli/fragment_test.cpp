// What a rendered shader can count on: its inputs, derivatives, levels of detail and discards.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <cstring>

#include "host/render/animation.h"
#include "runtime/threads/pool.h"
#include "weft/error.h"

namespace weft::host {
namespace {

using Color = std::array<float, 4>;

// Odd, so that the last quads hang over both edges.
constexpr u32 kWidth = 11, kHeight = 9;
constexpr Color kDiscarded{};

/// Renders on both engines, and compares each pixel with `expected(x, y)` at its centre.
template <class Expected>
void expect_pixels(std::string_view source, Expected expected, u32 subgroup_size = 8) {
  Toy toy{.image = {{"a.frag", fmt::format(R"(#version 460
    #extension GL_EXT_demote_to_helper_invocation : require
    layout(location = 0) out vec4 color;
    layout(binding = 1) uniform sampler2D levels;
    #define P gl_FragCoord.xy
    {})",
                                           source)}}};
  toy.image.channels[0].text = "16x16";
  const RenderSettings settings{.size = {kWidth, kHeight, 1}, .has_floats = true};
  const LoadedToy loaded(toy, settings, {}, {});
  runtime::Pool pool(1);
  for (const runtime::Engine engine : {runtime::default_engine(), runtime::Engine::Interpreter}) {
    Animation animation(loaded, settings, {.subgroup_size = subgroup_size}, engine, pool);
    const image::HostImage& picture = animation.next_frame();
    for (u32 y = 0; y < kHeight; ++y) {
      for (u32 x = 0; x < kWidth; ++x) {
        Color pixel;
        std::memcpy(&pixel, picture.texel(0, 0, {x, y, 0}), sizeof pixel);
        ASSERT_THAT(pixel, testing::Pointwise(testing::FloatNear(2e-4), expected(x + 0.5F, y + 0.5F)))
            << x << ", " << y;
      }
    }
  }
}

TEST(Fragment, GivesEveryFloatInputItsPlace) {
  expect_pixels("layout(location = 0) in vec2 uv; void main() { color = vec4(P, uv); }", [](float x, float y) {
    return Color{x, y, x / kWidth, y / kHeight};
  });
  expect_pixels(R"(
    in Corner { float first; vec2 places[2]; } corner;
    flat in dvec2 wide;
    flat in int number;
    in mat2 columns;
    void main() {
      color = vec4(corner.places[1].y + number, wide.x, columns[1].y + float(gl_FrontFacing),
                   interpolateAtOffset(corner.first, vec2(0.25, 0)));
    })",
                [](float x, float y) {
                  return Color{y / kHeight, x / kWidth, y / kHeight + 1, (x + 0.25F) / kWidth};
                });
}

TEST(Fragment, TakesDerivativesOverQuadsAtEverySubgroupSize) {
  // The first pixel of the quad.
  const auto corner = [](float at) { return static_cast<float>(static_cast<u32>(at) & ~1U) + 0.5F; };
  for (const u32 subgroup_size : {4, 32}) {
    expect_pixels(R"(
      #extension GL_KHR_shader_subgroup_basic : require
      void main() { color = vec4(dFdxFine(P.x * P.y), dFdyFine(P.x * P.y), dFdxCoarse(P.x * P.y), gl_SubgroupSize); })",
                  [&](float x, float y) {
                    return Color{y, x, corner(y), static_cast<float>(subgroup_size)};
                  },
                  subgroup_size);
  }
}

TEST(Fragment, ChoosesLevelsByHowFastCoordinatesMove) {
  expect_pixels("void main() { color = vec4(textureQueryLod(levels, P * 4), textureQueryLod(levels, P / 64)); }",
                [](float, float) {
                  return Color{4, 6, 0, -2};
                });
}

TEST(Fragment, KeepsItsDerivativesBesideADiscardedPixel) {
  const auto expected = [](float x, float y) {
    return static_cast<u32>(x + y) % 3 == 0 ? kDiscarded : Color{3, 2, 0, 1};
  };
  for (const char* leave : {"discard", "demote"}) {
    expect_pixels(fmt::format(R"(
      void cut() {{ if (int(P.x + P.y) % 3 == 0) {}; }}
      void main() {{
        cut();
        color = vec4(dFdx(3 * P.x), textureQueryLod(levels, P / 4).x, helperInvocationEXT(), 1);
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
                  return x < 3 ? kDiscarded : Color{x - 3.5F, x - 3.5F, x - 3.5F, x - 3.5F};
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
  const auto render = [] {
    expect_pixels("layout(binding = 2) buffer B { uint n; } counter; void main() { color.r = counter.n++; }",
                  [](float, float) { return Color(); });
  };
  EXPECT_THAT(render, testing::ThrowsMessage<Error>(testing::HasSubstr("'counter' is writable")));
}

}  // namespace
}  // namespace weft::host
