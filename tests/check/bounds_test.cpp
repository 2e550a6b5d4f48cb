#include "image/image.h"
#include "twins.h"

namespace weft::test {
namespace {

check::Report expect_stray(std::string_view expected, std::string_view twins, const Dispatch& dispatch = {}) {
  return expect_fault(check::Kind::OutOfBounds, expected, twins, dispatch);
}

TEST(Bounds, Buffers) {
  const check::Report report = expect_stray("", "void main() {\n  spare[id] = data[<<<id + 2|||id>>>];\n}");
  EXPECT_EQ(to_text(report),
            "weft: out-of-bounds: `data[32]` is outside an array of 32 (2 times)\n"
            "  test.comp:2: read by invocation (14, 0, 0) of workgroup (1, 0, 0)\n"
            "    spare[id] = data[id + 2];\n");
  EXPECT_EQ(report.index, 32);
  expect_stray("`spare[-1]`", "void main() { <<<|||if (id > 0)>>> spare[int(id) - 1] = 1; }");
  expect_stray("written atomically", "void main() { atomicAdd(spare[<<<32|||31>>>], 1); }");
  expect_stray("`view.items[10].z` is past the end of a buffer of 128 bytes", R"(
    layout(binding = 0, scalar) readonly buffer View { uvec3 items[]; } view;
    void main() { spare[id] = view.items[10].<<<z|||y>>>; })");
}

TEST(Bounds, SharedAndPrivateArrays) {
  expect_stray("`tile[_][4]` is outside an array of 4", R"(
    shared uint tile[8][4];
    void main() { tile[me / 4][me % 4 <<<+ 1|||>>>] = 1; })");
  expect_stray("`own[3]` is outside an array of 3", R"(
    void main() { uint own[3] = uint[](1, 2, id); spare[id] = own[id % <<<4|||3>>>]; })");
  expect_stray("`v[4]`", "void main() { uvec4 v = uvec4(id); v[me % <<<5|||4>>>] = 1; spare[id] = v.x; }");
  expect_stray("[2]` is outside an array of 2", R"(
    uint pick(inout uint pair[2], uint i) { return pair[i]; }
    void main() { uint own[2] = uint[](id, me); spare[id] = pick(own, me % <<<3|||2>>>); })");
}

TEST(Bounds, AnIndexThatIsNotUsedIsNoFault) {
  expect_clean(
      "void main() { uint i = id * 2; spare[id] = i < 32 ? data[i] : 0; if (i < 32 && data[i] > 3) spare[id] += 1; }");
}

TEST(Bounds, DeviceAddresses) {
  Dispatch dispatch;
  dispatch.adjust = [](abi::Launch& launch, std::span<abi::Descriptor> all) {
    std::memcpy(launch.push.data(), &all[0].data, 8);
  };
  expect_stray("is in no buffer", R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Words { uint at[]; };
    layout(push_constant) uniform Push { Words words; };
    void main() { spare[id] = words.at[id <<<+ 1|||>>>]; })",
               dispatch);
}

TEST(Images, BoundsRacesAndUndefinedTexels) {
  constexpr u32 kR32ui = 33;
  std::array<std::byte, 16 * 2 * 4> texels{};
  const abi::ImageView view =
      image::Image{.format = image::find_spirv_format(kR32ui), .extent = {16, 2, 1}, .data = texels.data()}.view();
  Dispatch dispatch{.buffers = {{}}};
  dispatch.adjust = [&](abi::Launch&, std::span<abi::Descriptor> all) { all[2].image = &view; };
  const auto with_image = [](std::string_view body) {
    return std::string("layout(binding = 2, r32ui) uniform uimage2D picture;\nvoid main() {").append(body) + "}";
  };
  EXPECT_EQ(expect_stray("`picture(16, 0)` is outside the image",
                         with_image("imageStore(picture, ivec2(me <<<+ 1|||>>>, group), uvec4(1));"), dispatch)
                .count,
            2U);
  expect_stray("`picture(0, -1)`", with_image("spare[id] = imageLoad(picture, ivec2(me, group <<<- 1|||>>>)).x;"),
               dispatch);
  expect_stray("`picture(0, 2)`", with_image("imageAtomicAdd(picture, ivec2(0, <<<2|||1>>>), 1);"), dispatch);
  expect_fault(check::Kind::DataRace, "`picture(0, 0)`",
               with_image("imageStore(picture, ivec2(me, <<<0|||group>>>), uvec4(id));"), dispatch);
  expect_fault(check::Kind::Uninitialised, "`texel.x`",
               with_image("uvec4 texel; texel.<<<y|||x>>> = 1; imageStore(picture, ivec2(me, group), texel);"),
               dispatch);
}

}  // namespace
}  // namespace weft::test
