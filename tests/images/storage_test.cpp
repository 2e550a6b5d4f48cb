// Texels by their coordinates: loads, stores, fetches, atomics and queries.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "base/pages.h"
#include "fixtures.h"

namespace weft::test {
namespace {

using ir::Type;

constexpr u32 kRowLength = 61;

std::string_view prefix_for(const image::Format& format) {
  return !format.is_integer() ? "" : format.encoding == image::Encoding::Uint ? "u" : "i";
}

/// Loads each texel of a row and stores another in its place. The last three invocations are past its end.
ir::Module exchange_shader(std::string_view prefix, std::string_view qualifier) {
  return from_glsl(fmt::format(R"(#version 460
    #extension GL_EXT_shader_image_load_formatted : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Texels {{ {0}vec4 texels[]; }};
    layout(binding = 1{1}{2}) uniform {0}image1D row;
    void main() {{
      int x = int(gl_GlobalInvocationID.x);
      {0}vec4 old = imageLoad(row, x);
      imageStore(row, x, texels[x]);
      texels[x] = old;
    }})",
                               prefix, qualifier.empty() ? "" : ", ", qualifier));
}

std::vector<image::Texel> texels_to_store(const image::Format& format, Dice& dice) {
  constexpr float kEdges[] = {INFINITY, -INFINITY, 0, -0.0, 1, -1, 65024, 65520, 1e9, 0x1p-20, 1e-40, 0.5};
  std::vector<image::Texel> texels(64);
  for (image::Texel& texel : texels) {
    for (u32& bits : texel) {
      const float real = dice.bits() % 4 == 0 ? kEdges[dice.bits() % std::size(kEdges)] : dice.fraction(-2, 2, 9973);
      const i32 integer = static_cast<i32>(dice.bits());
      bits = format.is_integer() ? integer >> dice.bits() % 32 : std::bit_cast<u32>(real);
    }
  }
  if (format.encoding != image::Encoding::Float16) texels[0].fill(0x7fc00000);
  return texels;
}

void check_exchange(const ir::Module& module, const image::Format& format) {
  Dice dice(format.vulkan);
  const image::HostImage before = random_image({.format = &format, .extent = {kRowLength, 1, 1}}, dice);
  const std::vector<image::Texel> stored = texels_to_store(format, dice);

  // The image lies in a buffer, so that each engine starts from the same texels and a stray write is seen.
  Dispatch dispatch{.buffers = {stored, std::vector(before.data, before.data + before.bytes())}};
  dispatch.buffers[1].type = Type::I8;
  abi::ImageView view = before.view();
  dispatch.adjust = [&](abi::Launch&, std::span<abi::Descriptor> descriptors) {
    view.data = descriptors[1].data;
    descriptors[1].image = &view;
  };
  const Buffers out = run_everywhere(module, dispatch);

  const std::vector<image::Texel> loaded = out[0].as<image::Texel>();
  const std::array<std::byte, 16> zeros{};
  std::vector<std::byte> after(before.bytes());
  for (u32 x = 0; x < loaded.size(); ++x) {
    ASSERT_EQ(loaded[x], decode_texel(format, x < kRowLength ? before.texel(0, 0, {x, 0, 0}) : zeros.data()))
        << format.name << " at " << x;
    if (x < kRowLength) encode_texel(format, stored[x], &after[x * format.bytes]);
  }
  EXPECT_EQ(out[1].bytes, after) << format.name;
}

TEST(StorageImage, TakesEachFormatFromTheView) {
  for (const std::string_view prefix : {"", "u", "i"}) {
    const ir::Module module = exchange_shader(prefix, "");
    for (const image::Format& format : image::formats())
      if (format.is_storable() && prefix_for(format) == prefix) check_exchange(module, format);
  }
}

TEST(StorageImage, TakesEachFormatFromTheShader) {
  for (const image::Format& format : image::formats())
    if (!format.qualifier.empty()) check_exchange(exchange_shader(prefix_for(format), format.qualifier), format);
}

TEST(StorageImage, ScalesEverySixteenBitCodeAsDivisionDoes) {
  const image::HostImage image({.format = image::find_format("r16"), .extent = {256, 256, 1}});
  std::vector<float> expected;
  for (u32 code = 0; code < 65536; ++code) {
    reinterpret_cast<u16*>(image.data)[code] = code;
    expected.push_back(static_cast<float>(code) / 65535);
  }
  const std::array views{image.view()};
  const Buffers out =
      run_everywhere(from_glsl(R"(
    layout(local_size_x = 256) in;
    layout(binding = 0) buffer Out { float results[]; };
    layout(binding = 1, r16) uniform image2D codes;
    void main() { results[gl_GlobalInvocationID.x] = imageLoad(codes, ivec2(gl_LocalInvocationID.x, gl_WorkGroupID.x)).r; })"),
                     with_images({.buffers = {Buffer(Type::F32, 65536)}, .groups = {256, 1, 1}}, views));
  EXPECT_EQ(difference({expected}, {out[0]}), "");
}

/// Each texel holds its own number in memory, from 1.
image::HostImage numbered(const image::Extent& extent, u32 levels = 1, u32 layers = 1) {
  image::HostImage image({image::find_format("r32i"), extent, levels, layers});
  for (u32 i = 0; i < image.bytes() / 4; ++i) reinterpret_cast<u32*>(image.data)[i] = i + 1;
  return image;
}

/// The values of `expressions`, in which `T` is the view, of GLSL type `type`.
std::vector<i32> values_on(const abi::ImageView& view, std::string_view type,
                           const std::vector<const char*>& expressions) {
  std::string body;
  for (size_t i = 0; i < expressions.size(); ++i) body += fmt::format("results[{}] = int({});\n", i, expressions[i]);
  const ir::Module module = from_glsl(fmt::format(R"(
    layout(binding = 0) buffer Out {{ int results[]; }};
    layout(binding = 1{}) uniform {} T;
    void main() {{ {} }})",
                                                  type.starts_with("iimage") ? ", r32i" : "", type, body));
  return run_everywhere(module, with_images({.buffers = {Buffer(Type::I32, expressions.size())}}, {&view, 1}))[0]
      .as<i32>();
}

using Numbers = std::vector<i32>;

TEST(TexelAddress, InLevelsAndLayers) {
  const image::HostImage image = numbered({5, 2, 1}, 3, 3);  // 10 + 2 + 1 texels in a layer
  EXPECT_EQ(values_on(image.view(), "isampler2DArray",
                      {"texelFetch(T, ivec3(4, 1, 0), 0)", "texelFetch(T, ivec3(1, 0, 2), 1)",
                       "texelFetchOffset(T, ivec3(3, 0, 1), 0, ivec2(-1, 1))", "texelFetch(T, ivec3(2, 0, 0), 1)",
                       "texelFetch(T, ivec3(0, 0, 3), 0)", "texelFetch(T, ivec3(0), 3)", "texelFetch(T, ivec3(0), -1)",
                       "texelFetch(T, ivec3(-1, 1, 0), 0)"}),
            (Numbers{10, 38, 21, 0, 0, 0, 0, 0}));
  EXPECT_EQ(values_on(image.view(1, 2, 1, 2), "isampler2DArray",
                      {"texelFetch(T, ivec3(0, 0, 1), 1)", "textureSize(T, 0).x", "textureSize(T, 1).y",
                       "textureSize(T, 1).z", "textureQueryLevels(T)"}),
            (Numbers{39, 2, 1, 2, 2}));
}

TEST(TexelAddress, InVolumesCubesSamplesAndBuffers) {
  const image::HostImage volume = numbered({2, 3, 4}), cubes = numbered({2, 2, 1}, 1, 12), row = numbered({7, 1, 1});
  EXPECT_EQ(values_on(volume.view(), "iimage3D",
                      {"imageLoad(T, ivec3(1, 1, 3))", "imageLoad(T, ivec3(0, 3, 0))", "imageSize(T).z"}),
            (Numbers{22, 0, 4}));
  EXPECT_EQ(values_on(volume.view(), "isampler2DMS",
                      {"texelFetch(T, ivec2(1, 1), 3)", "texelFetch(T, ivec2(0), 4)", "textureSamples(T)"}),
            (Numbers{22, 0, 4}));
  EXPECT_EQ(values_on(cubes.view(), "iimageCubeArray",
                      {"imageLoad(T, ivec3(1, 0, 11))", "imageLoad(T, ivec3(0, 0, 12))", "imageSize(T).z"}),
            (Numbers{46, 0, 2}));
  EXPECT_EQ(values_on(cubes.view(0, 1, 6, 6), "iimageCube", {"imageLoad(T, ivec3(0, 1, 5))"}), Numbers{47});
  EXPECT_EQ(values_on(row.view(), "isamplerBuffer", {"texelFetch(T, 6)", "texelFetch(T, 7)", "textureSize(T)"}),
            (Numbers{7, 0, 7}));
}

TEST(TexelAddress, ReachesTheEndOfTheLargestImage) {
  constexpr u32 kSide = abi::kMaxImageExtent;
  const Pages memory(abi::kMaxImageBytes);
  const image::Image image{image::find_format("rgba16ui"), {kSide, kSide, 1}, 1, 1, memory.data()};
  const std::array views{image.view(), image.view()};
  const ir::Module module = from_glsl(R"(
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer Out { uint results[]; };
    layout(binding = 1, rgba16ui) uniform uimage2D stored;
    layout(binding = 2) uniform usampler2D sampled;
    void main() {
      int i = int(gl_LocalInvocationIndex);
      ivec2 at = ivec2(16372 + i, 16383);
      results[i] = imageLoad(stored, at).w + texelFetch(sampled, at, 0).w + textureLod(sampled, (at + 0.5) / 16384, 0).w;
    })");
  std::vector<u32> expected(16);
  for (u32 i = 0; i < 12; ++i) {
    encode_texel(*image.format, {0, 0, 0, i + 1}, image.texel(0, 0, {16372 + i, kSide - 1, 0}));
    expected[i] = 3 * (i + 1);
  }
  EXPECT_EQ(run_everywhere(module, with_images({.buffers = {Buffer(Type::I32, 16)}}, views))[0].as<u32>(), expected);
}

TEST(TexelAddress, InABufferOfThreeWords) {
  constexpr u32 kR32G32B32Sint = 105;
  std::array<i32, 6> words{1, 2, 3, 4, 5, 6};
  const image::Image row{
      image::find_vulkan_format(kR32G32B32Sint), {2, 1, 1}, 1, 1, reinterpret_cast<std::byte*>(words.data())};
  EXPECT_EQ(values_on(row.view(), "isamplerBuffer",
                      {"texelFetch(T, 1).r", "texelFetch(T, 1).b", "texelFetch(T, 1).a", "texelFetch(T, 2).r"}),
            (Numbers{4, 6, 1, 0}));
}

TEST(TexelAddress, FindsNothingInANullImageOrOneOfAnotherSize) {
  EXPECT_EQ(values_on(abi::kNullImage, "isampler2D",
                      {"texelFetch(T, ivec2(0), 0).a", "textureSize(T, 1).x", "textureQueryLevels(T)"}),
            (Numbers{0, 0, 0}));
  const image::HostImage bytes({.format = image::find_format("r8i"), .extent = {4, 1, 1}});
  std::memset(bytes.data, 1, 4);
  EXPECT_EQ(values_on(bytes.view(), "iimage1D", {"imageLoad(T, 0)", "imageAtomicAdd(T, 0, 1)"}), (Numbers{0, 0}));
}

TEST(ImageAtomic, CountsFromManyThreads) {
  const ir::Module module = from_glsl(R"(
    layout(local_size_x = 50) in;
    layout(binding = 0, r32i) uniform iimage2D counts;
    void main() {
      int i = int(gl_GlobalInvocationID.x);
      imageAtomicAdd(counts, ivec2(i % 4, 0), 1);
      imageAtomicMin(counts, ivec2(0, 1), -i);
      imageAtomicOr(counts, ivec2(1, 1), 1 << i % 5 + 8);
      imageAtomicCompSwap(counts, ivec2(2, 1), 6, 77);
    })");
  for (const Engine engine : engines()) {
    const image::HostImage image = numbered({3, 2, 1});
    const std::array views{image.view()};
    run(module, with_images({.groups = {40, 1, 1}, .threads = 2}, views), engine);
    const auto* counts = reinterpret_cast<const i32*>(image.data);
    EXPECT_EQ(Numbers(counts, counts + 6), (Numbers{501, 502, 503, -1999, 0x1f05, 77})) << name_of(engine);
  }
}

}  // namespace
}  // namespace weft::test
