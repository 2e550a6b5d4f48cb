// Each kind of sample, on random formats, sizes and sampler states, against the reference sampler.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "fixtures.h"
#include "reference_sampler.h"

namespace weft::test {
namespace {

constexpr u32 kTextures = 20;
constexpr u32 kProbesEach = 32;
constexpr u32 kLanes = 8;

enum class Via : u8 { Lod, Gradients, Gather, GatherOffsets };

struct SampleKind {
  const char* name;
  std::string type;  ///< The sampler's in GLSL.
  const char* call;  ///< Of `T`, on the fields of a Probe.
  Via via = Via::Lod;
  Offset offset{};
  u32 component = 0;

  bool is(std::string_view word) const { return type.find(word) != std::string::npos; }
  bool is_integer() const { return type[0] != 's'; }
  u32 axes() const { return is("1D") ? 1 : is("3D") ? 3 : 2; }
};

constexpr std::array<Offset, 4> kGatherOffsets{{{-3, 2}, {0, 0}, {5, -1}, {1, 7}}};

const SampleKind kSampleKinds[] = {
    {"Plain1D", "sampler1D", "textureLod(T, at.x, lod)"},
    {"Plain2D", "sampler2D", "textureLod(T, at.xy, lod)"},
    {"Plain3D", "sampler3D", "textureLod(T, at, lod)"},
    {"Array1D", "sampler1DArray", "textureLod(T, vec2(at.x, layer), lod)"},
    {"Array2D", "sampler2DArray", "textureLodOffset(T, vec3(at.xy, layer), lod, ivec2(-8, 7))", Via::Lod, {-8, 7}},
    {"Projected", "sampler2D", "textureProjLod(T, vec3(at.xy * 4, 4), lod)"},
    {"Cube", "samplerCube", "textureLod(T, at, lod)"},
    {"CubeArray", "samplerCubeArray", "textureLod(T, vec4(at, layer), lod)"},
    {"Unsigned", "usampler2DArray", "textureLod(T, vec3(at.xy, layer), lod)"},
    {"Signed", "isampler3D", "textureLodOffset(T, at, lod, ivec3(1, -2, 3))", Via::Lod, {1, -2, 3}},
    {"UnsignedCube", "usamplerCube", "textureLod(T, at, lod)"},
    {"Shadow", "sampler2DShadow", "vec4(textureLod(T, vec3(at.xy, depth), lod), 0, 0, 1)"},
    {"Gradients2D", "sampler2D", "textureGrad(T, at.xy, dx.xy, dy.xy)", Via::Gradients},
    {"Gradients3D", "sampler3D", "textureGradOffset(T, at, dx, dy, ivec3(2, 0, -1))", Via::Gradients, {2, 0, -1}},
    {"GradientsCube", "samplerCube", "textureGrad(T, at, dx, dy)", Via::Gradients},
    {"ShadowCube", "samplerCubeShadow", "vec4(textureGrad(T, vec4(at, depth), dx, dy), 0, 0, 1)", Via::Gradients},
    {"Gather", "sampler2D", "textureGather(T, at.xy, 3)", Via::Gather, {}, 3},
    {"GatherSigned",
     "isampler2DArray",
     "textureGatherOffset(T, vec3(at.xy, layer), ivec2(-9, 4), 1)",
     Via::Gather,
     {-9, 4},
     1},
    {"GatherCube", "samplerCube", "textureGather(T, at)", Via::Gather},
    {"GatherShadow", "sampler2DShadow", "textureGather(T, at.xy, depth)", Via::Gather},
    {"GatherOffsets", "sampler2D",
     "textureGatherOffsets(T, at.xy, ivec2[](ivec2(-3, 2), ivec2(0), ivec2(5, -1), ivec2(1, 7)))", Via::GatherOffsets},
};

struct Probe {
  std::array<float, 3> at;
  float layer;
  std::array<float, 3> dx;
  float lod;
  std::array<float, 3> dy;
  float depth;
};

std::string sampling_shader(const SampleKind& kind) {
  return fmt::format(R"(
    layout(local_size_x = {}) in;
    layout(binding = 0) buffer In {{ vec4 probes[][3]; }};
    layout(binding = 1) buffer Out {{ {}vec4 results[]; }};
    layout(binding = 2) uniform {} textures[{}];
    #define T textures[gl_WorkGroupID.x]
    void main() {{
      uint i = gl_GlobalInvocationID.x;
      vec3 at = probes[i][0].xyz, dx = probes[i][1].xyz, dy = probes[i][2].xyz;
      float layer = probes[i][0].w, lod = probes[i][1].w, depth = probes[i][2].w;
      results[i] = {};
    }})",
                     kProbesEach, kind.type.substr(0, kind.is_integer()), kind.type, kTextures, kind.call);
}

std::vector<const image::Format*> formats_for(const SampleKind& kind) {
  std::vector<const image::Format*> fitting;
  for (const image::Format& format : image::formats()) {
    const char prefix = !format.is_integer() ? 's' : format.encoding == image::Encoding::Uint ? 'u' : 'i';
    if (prefix == kind.type[0] && (!kind.is("Shadow") || format.aspect == image::Format::Aspect::Depth))
      fitting.push_back(&format);
  }
  return fitting;
}

image::Image random_shape(const SampleKind& kind, const image::Format& format, Dice& dice) {
  image::Image shape{.format = &format};
  for (u32 axis = 0; axis < kind.axes(); ++axis) shape.extent[axis] = dice.between(1, kind.axes() == 3 ? 6 : 9);
  if (kind.is("Cube")) shape.extent[1] = shape.extent[0];
  shape.levels = dice.between(1, shape.full_level_count());
  shape.layers = (kind.is("Array") ? dice.between(1, 3) : 1) * (kind.is("Cube") ? 6 : 1);
  if (kind.axes() == 2) shape.margin = dice.up_to(abi::Margin::Repeating);
  shape.row_padding = dice.between(shape.margin == abi::Margin::Repeating ? 1 : 0, 2);
  return shape;
}

abi::Sampler random_sampler(const SampleKind& kind, Dice& dice) {
  const auto filter = [&] {
    return kind.is_integer() || dice.bits() % 3 == 0 ? abi::Filter::Nearest : abi::Filter::Linear;
  };
  abi::Sampler sampler{filter(), filter(), filter()};
  for (abi::Wrap& wrap : sampler.wrap) {
    wrap = dice.bits() % 2 == 0 ? abi::Wrap::Repeat : abi::Wrap::ClampToEdge;
    if (dice.bits() % 3 != 0) wrap = dice.up_to(abi::Wrap::MirrorClampToEdge);
  }
  sampler.border = dice.up_to(abi::Border::Custom);
  for (u32& component : sampler.border_color)
    component = kind.is_integer() ? dice.between(0, 3) : std::bit_cast<u32>(dice.fraction(-2, 2, 8));
  if (!kind.is("Shadow") && dice.bits() % 3 == 0) sampler.reduction = dice.up_to(abi::Reduction::Max);
  sampler.is_seamless = dice.bits() % 4 != 0;
  sampler.compare = dice.up_to(abi::Compare::Always);
  sampler.is_unnormalized = kind.type == "sampler2D" && kind.via == Via::Lod && dice.bits() % 4 == 0;
  if (dice.bits() % 2 == 0) return sampler;
  sampler.lod_bias = dice.fraction(-1, 1, 4);
  sampler.min_lod = dice.fraction(-1, 1, 4);
  sampler.max_lod = sampler.min_lod + dice.fraction(0, 3, 4);
  return sampler;
}

Vec3 widened(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }

double lod_for(const SampleKind& kind, const ReferenceSampler& reference, const Probe& probe) {
  return kind.via == Via::Lod ? probe.lod : reference.lod_of(widened(probe.at), widened(probe.dx), widened(probe.dy));
}

// Coordinates are exact in floats, so that those on the boundary between two texels have one right answer.
Probe random_probe(const SampleKind& kind, const ReferenceSampler& reference, Dice& dice) {
  Probe probe{.layer = dice.fraction(-1, 4, 2), .lod = dice.fraction(-1, 3, 8), .depth = dice.fraction(-1, 2, 8)};
  const i32 reach = dice.bits() % 2 * 3;
  for (float& axis : probe.at) axis = kind.is("Cube") ? dice.fraction(-2, 2, 16) : dice.fraction(-reach, 1 + reach, 64);
  if (kind.is("Cube")) probe.at[dice.bits() % 3] = dice.bits() % 2 == 0 ? 2 : -2;
  // The choice of filter and level jumps at halves, and a computed LOD is not exact.
  const auto is_clear = [&] {
    return std::abs(std::remainder(lod_for(kind, reference, probe) + reference.sampler.lod_bias, 0.5)) > 0.01;
  };
  do {
    for (float& step : probe.dx) step = dice.fraction(-1, 1, 1000) / 2;
    for (float& step : probe.dy) step = dice.fraction(-1, 1, 1000) / 2;
  } while (kind.via == Via::Gradients && !is_clear());
  return probe;
}

/// NaN where any value will do.
Rgba expected_of(const SampleKind& kind, const ReferenceSampler& reference, const Probe& probe) {
  Lookup lookup{widened(probe.at), kind.is("Array") ? probe.layer : 0, kind.offset};
  if (kind.is("Shadow")) lookup.depth = probe.depth;
  if (kind.via < Via::Gather) return reference.sample(lookup, lod_for(kind, reference, probe));
  constexpr Offset kCorners[] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
  Rgba gathered{};
  for (u32 i = 0; i < 4; ++i) {
    const Offset corner = kind.via == Via::Gather ? kCorners[i] : Offset{};
    if (kind.via == Via::GatherOffsets) lookup.offset = kGatherOffsets[i];
    const std::optional<Rgba> tap = reference.gathered(lookup, corner[0], corner[1]);
    gathered[i] = tap ? (*tap)[kind.component] : NAN;
  }
  return gathered;
}

class Sample : public testing::TestWithParam<u32> {
 protected:
  Sample() {
    const std::vector<const image::Format*> formats = formats_for(kind_);
    // Each kind starts elsewhere, so that together they meet every format several times.
    for (u32 i = 0; i < kTextures; ++i)
      add_texture(*formats[(GetParam() * kTextures + i) % formats.size()], i % 3 == 0);
  }

  void add_texture(const image::Format& format, bool is_swizzled) {
    images_.push_back(random_image(random_shape(kind_, format, dice_), dice_));
    ReferenceSampler reference{images_.back(), image::kNoSwizzle, random_sampler(kind_, dice_), kind_.axes(),
                               kind_.is("Cube")};
    if (is_swizzled && !kind_.is("Shadow"))
      for (image::Swizzle& swizzle : reference.swizzles) swizzle = dice_.up_to(image::Swizzle::One);
    views_.push_back(reference.image.view());
    views_.back().texel = texel_layout(format, reference.swizzles, reference.image.margin);
    samplers_.push_back(reference.sampler);
    for (u32 i = 0; i < kProbesEach; ++i) probes_.push_back(random_probe(kind_, reference, dice_));
    references_.push_back(reference);
  }

  std::vector<image::Texel> run_probes() const {
    const Buffer results(kind_.is_integer() ? ir::Type::I32 : ir::Type::F32, 4 * probes_.size());
    const Dispatch dispatch =
        with_images({.buffers = {probes_, results}, .groups = {kTextures, 1, 1}}, views_, samplers_);
    return run_everywhere(shader_, dispatch)[1].as<image::Texel>();
  }

  double number_in(u32 bits) const {
    if (kind_.type[0] == 'i') return static_cast<i32>(bits);
    return kind_.is_integer() ? static_cast<double>(bits) : std::bit_cast<float>(bits);
  }

  void expect_the_reference(const std::vector<image::Texel>& results) const {
    for (u32 i = 0; i < probes_.size(); ++i) {
      const ReferenceSampler& reference = references_[i / kProbesEach];
      const Rgba expected = expected_of(kind_, reference, probes_[i]);
      // Four bytes are filtered in 64ths of a code, and each of up to four steps rounds.
      const image::Format& format = *reference.image.format;
      const bool is_packed =
          format.bytes == 4 && format.fields[0].bits == 8 && format.encoding == image::Encoding::Unorm;
      const bool is_fitted =
          format.encoding == image::Encoding::Srgb &&
          (reference.sampler.magnify == abi::Filter::Linear || reference.sampler.minify == abi::Filter::Linear);
      const double tolerance = (kind_.via == Via::Gradients ? 4e-4 : 1e-6) + (is_packed ? 4 * 0.5 / 64 / 255 : 0) +
                               (is_fitted ? 0.05 * 2.3 / 255 : 0);
      for (u32 c = 0; c < 4; ++c) {
        if (std::isnan(expected[c])) continue;
        ASSERT_NEAR(number_in(results[i][c]), expected[c], tolerance)
            << "component " << c << " of probe " << i << " on " << reference.image.format->name;
      }
    }
  }

  // Random probes seldom agree on a branch. Eight copies of one take the quickest way that it allows.
  void expect_the_same_alone(const std::vector<image::Texel>& results) {
    for (u32 i = 0; i < probes_.size(); ++i) probes_[i] = probes_[i - i % kLanes];
    const std::vector<image::Texel> alone = run_probes();
    for (u32 i = 0; i < probes_.size(); i += kLanes) ASSERT_EQ(alone[i], results[i]) << "probe " << i;
  }

  // The numbers are undefined. What counts is that the engines agree, and that the sanitizers see no stray read.
  void survive_wild_coordinates_and_null_images() {
    constexpr float kWild[] = {NAN, INFINITY, -INFINITY, 3e38, -3e38, 2147483648.0, -2147483904.0, 1e9, -1e-42, 0};
    for (Probe& probe : probes_) {
      auto numbers = std::bit_cast<std::array<float, 12>>(probe);
      for (float& number : numbers)
        if (dice_.bits() % 2 == 0) number = kWild[dice_.bits() % std::size(kWild)];
      probe = std::bit_cast<Probe>(numbers);
    }
    views_[0] = abi::kNullImage;
    samplers_[0] = {};
    const image::Texel nothing =
        kind_.is("Shadow") && kind_.via < Via::Gather ? texel_of({0, 0, 0, 1}) : image::Texel{};
    EXPECT_EQ(run_probes()[0], nothing);
  }

  const SampleKind& kind_ = kSampleKinds[GetParam()];
  const ir::Module shader_ = from_glsl(sampling_shader(kind_));
  Dice dice_{GetParam()};
  std::vector<image::HostImage> images_;
  std::vector<ReferenceSampler> references_;
  std::vector<abi::ImageView> views_;
  std::vector<abi::Sampler> samplers_;
  std::vector<Probe> probes_;
};

// One test, since the three share their routines.
TEST_P(Sample, MatchesTheReferenceInAnyCompany) {
  const std::vector<image::Texel> results = run_probes();
  expect_the_reference(results);
  expect_the_same_alone(results);
  survive_wild_coordinates_and_null_images();
}

INSTANTIATE_TEST_SUITE_P(Kinds, Sample, testing::Range<u32>(0, std::size(kSampleKinds)),
                         [](const auto& test) { return kSampleKinds[test.param].name; });

/// `expression` of `T` in 8 invocations, whose number is the float `i`.
std::vector<std::array<float, 4>> eight_samples(const image::Image& image, const abi::Sampler& sampler,
                                                std::string_view expression) {
  const std::array views{image.view()};
  const ir::Module shader = from_glsl(fmt::format(R"(
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer Out {{ vec4 results[]; }};
    layout(binding = 1) uniform sampler2D T;
    void main() {{ float i = gl_LocalInvocationIndex; results[gl_LocalInvocationIndex] = {}; }})",
                                                  expression));
  return run_everywhere(shader, with_images({.buffers = {Buffer(ir::Type::F32, 32)}}, views, {&sampler, 1}))[0]
      .as<std::array<float, 4>>();
}

TEST(Filter, CopiesTexelsFromTheirCentresAndKeepsOpaqueAlpha) {
  Dice dice(1);
  for (const char* name : {"rgba16f", "rgba16", "rgba8", "r8g8b8a8_srgb"}) {
    const image::HostImage image = random_image({.format = image::find_format(name), .extent = {11, 7, 1}}, dice);
    const auto stored = [&](u32 x) { return color_of(decode_texel(*image.format, image.texel(0, 0, {x, 3, 0}))); };
    for (u32 i = 0; i < 11 * 7; ++i) {
      std::byte* texel = image.data + i * image.format->bytes;
      image::Texel color = decode_texel(*image.format, texel);
      color[3] = std::bit_cast<u32>(1.0F);
      encode_texel(*image.format, color, texel);
    }
    // The second has one lane between texels, which takes all of them the long way.
    const auto centres = eight_samples(image, kTrilinear, "textureLod(T, vec2(i + 0.5, 3.5) / vec2(11, 7), 0)");
    const auto mixed =
        eight_samples(image, kTrilinear, "textureLod(T, (vec2(i + 0.5, 3.5) + step(7, i) * 0.37) / vec2(11, 7), 0)");
    for (u32 x = 0; x < 7; ++x) {
      EXPECT_EQ(texel_of(centres[x]), texel_of(mixed[x])) << name;
      image::Texel copied{};
      encode_texel(*image.format, texel_of(centres[x]), reinterpret_cast<std::byte*>(copied.data()));
      EXPECT_EQ(std::memcmp(copied.data(), image.texel(0, 0, {x, 3, 0}), image.format->bytes), 0) << name;
      for (u32 c = image.format->encoding == image::Encoding::Srgb ? 3 : 0; c < 4; ++c)
        EXPECT_FLOAT_EQ(centres[x][c], stored(x)[c]) << name;
    }
    EXPECT_EQ(mixed[7][3], 1) << name;
  }
}

TEST(Filter, TakesProbesAlongALongFootprint) {
  Dice dice(3);
  const image::HostImage image =
      random_image({.format = image::find_format("rgba32f"), .extent = {64, 64, 1}, .levels = 7}, dice);
  abi::Sampler sampler = kTrilinear;
  sampler.anisotropy = 6;
  // Footprints that are 1.5 texels wide and 1 to 8 times as long, with the long side along x and y in turn.
  const auto results = eight_samples(image, sampler, R"(int(i) % 2 == 0
      ? textureGrad(T, vec2(0.4, 0.3), vec2(0.6, 0.8) * (i + 1) * 1.5 / 64, vec2(1.5 / 64, 0))
      : textureGrad(T, vec2(0.4, 0.3), vec2(1.5 / 64, 0), vec2(0.6, 0.8) * (i + 1) * 1.5 / 64))");
  const ReferenceSampler reference{image, image::kNoSwizzle, kTrilinear};
  for (u32 i = 0; i < 8; ++i) {
    const u32 count = std::min(i + 1, 6U);
    const double length = (i + 1) * 1.5;
    Rgba mean{};
    for (u32 probe = 0; probe < count; ++probe) {
      const double along = ((probe + 0.5) / count - 0.5) * length / 64;
      const Rgba color = reference.sample({{0.4 + 0.6 * along, 0.3 + 0.8 * along}}, std::log2(length / count));
      for (u32 c = 0; c < 4; ++c) mean[c] += color[c] / count;
    }
    for (u32 c = 0; c < 4; ++c) EXPECT_NEAR(results[i][c], mean[c], 3e-4) << i;
  }
}

TEST(Filter, ReachesTheEndOfALongRow) {
  for (const u32 width : {40000U, 5000000U}) {
    const image::HostImage image({.format = image::find_format("r8"), .extent = {width, 1, 1}});
    for (u32 x = 0; x < width; ++x) image.data[x] = static_cast<std::byte>(x / (width / 8) * 30);
    for (const abi::Wrap wrap : {abi::Wrap::Repeat, abi::Wrap::ClampToEdge, abi::Wrap::MirrorClampToEdge}) {
      for (const abi::Filter filter : {abi::Filter::Nearest, abi::Filter::Linear}) {
        const auto samples =
            eight_samples(image, {filter, filter, filter, {wrap, wrap}}, "textureLod(T, vec2(i + 0.9, 4) / 8, 0)");
        for (u32 i = 0; i < 8; ++i) EXPECT_FLOAT_EQ(samples[i][0] * 255, static_cast<float>(30 * i)) << width;
      }
    }
  }
}

TEST(Filter, LeavesOutTexelsOfNoWeight) {
  const image::HostImage image({.format = image::find_format("r32f"), .extent = {4, 1, 1}});
  const std::array<float, 4> row{INFINITY, 3, NAN, -0.0};
  std::memcpy(image.data, row.data(), sizeof row);
  const std::array views{image.view(), image.view()};
  const std::array<abi::Sampler, 2> samplers{{{abi::Filter::Linear, abi::Filter::Linear}, {}}};
  const Buffers out = run_everywhere(from_glsl(R"(
    layout(binding = 0) buffer Out { float results[]; };
    layout(binding = 1) uniform sampler1D blended;
    layout(binding = 2) uniform sampler1D nearest;
    void main() {
      results[0] = texture(blended, 0.125).r;
      results[1] = texture(blended, 0.375).r;
      results[2] = texture(nearest, 0.9).r;
    })"),
                                     with_images({.buffers = {Buffer(ir::Type::F32, 3)}}, views, samplers));
  EXPECT_EQ(difference({std::vector<float>{INFINITY, 3, -0.0}}, {out[0]}), "");
}

}  // namespace
}  // namespace weft::test
