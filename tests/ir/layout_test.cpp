#include <gtest/gtest.h>

#include "ir/text/text.h"

namespace weft::ir {
namespace {

Module declaring(const std::string& declarations) { return parse(declarations + "\nfunction @main() {\n}"); }

Layout layout_of_last(const std::string& declarations) {
  const Module module = declaring(declarations);
  return module.layouts()[DataTypeId(module.types.size() - 1)];
}

TEST(Layout, PutsEachScalarAtAMultipleOfItsSize) {
  const std::string record = "!v = vector f16 length=3\n!s = struct {\na: u8\nb: f64\nc: !v\nd: bool\ne: u8\n}\n";
  const Layout layout = layout_of_last(record);
  EXPECT_EQ(layout.offsets, (std::vector<u64>{0, 8, 16, 24, 28}));
  EXPECT_EQ(layout.size, 32U);
  EXPECT_EQ(layout.alignment, 8U);
  EXPECT_EQ(layout_of_last(record + "!a = array !s length=2").stride, 32U);
}

TEST(Layout, KeepsGivenOffsetsAndStrides) {
  const Layout layout = layout_of_last(
      "!v = vector f32 length=3 stride=4 layout\n!a = array !v length=2 stride=16 layout\n"
      "!s = struct layout {\nlate: !a offset=64\nearly: u32 offset=4\n}");
  EXPECT_EQ(layout.offsets, (std::vector<u64>{64, 4}));
  EXPECT_EQ(layout.size, 64U + 16 + 12);
}

TEST(Layout, TakesARuntimeArrayAsEmpty) {
  EXPECT_EQ(layout_of_last("!r = runtime_array f64\n!s = struct {\nn: u32\nitems: !r\n}").size, 8U);
}

TEST(Layout, HugeArraysDoNotWrap) {
  const std::string nested = "!a = array u32 length=0x80000000\n!b = array !a length=0x80000000";
  EXPECT_GE(layout_of_last(nested).size, u64{1} << 40);
}

TEST(SpecValues, GiveLengthsAndTheWorkgroupSize) {
  const std::string specs = "$n:i32 = spec 5\n$big:bool = ult 4, $n\n$m:i32 = bcsel $big, $n, 1\n$k:i32 = imul $m, 3\n";
  EXPECT_EQ(layout_of_last(specs + "!a = array u16 length=$k").size, 30U);
  EXPECT_EQ(declaring(specs + "module workgroup=($k $n)").invocation_count(), 75U);
  EXPECT_EQ(declaring("module workgroup=(65536 65536 2)").invocation_count(), ~0U);
}

}  // namespace
}  // namespace weft::ir
