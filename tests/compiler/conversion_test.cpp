// Conversions and extremes leave out their care for NaNs and large numbers where their operands allow.
#include <gtest/gtest.h>

#include <limits>

#include "support/run.h"

namespace weft::compiler {
namespace {

TEST(Conversions, OfBoundedFloatsAgreeWithTheInterpreter) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity(), kNan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> numbers{0.F,      -0.F,     0.5F,  -1.5F,  300.F,     0x1p30F,    0x1p31F, 0x1p32F,
                                   -0x1p31F, -0x1p33F, 1e30F, -1e30F, kInfinity, -kInfinity, kNan,    1.F};
  const ir::Module module = test::from_glsl(R"(
    layout(local_size_x = 256) in;
    layout(binding = 0) readonly buffer In { float v[]; };
    layout(binding = 1) buffer Out { uvec2 got[][256]; };
    uint count = 0;
    void put(float f) { got[count++][gl_LocalInvocationIndex] = uvec2(int(f), uint(f)); }
    void put_sign(float f) { put(isnan(f) ? 2.0 : float(floatBitsToUint(f) >> 31)); }
    void main() {
      float x = v[gl_LocalInvocationIndex % 16], y = v[gl_LocalInvocationIndex / 16], whole = float(int(y) >> 1);
      put(clamp(x, 0, 1) * 255 + 0.5);
      put(min(x, 1000));
      put(min(x, y));
      put(max(x, 5));
      put(min(x, whole));
      put(whole * 2.5);
      put(clamp(x, -4, 4) * clamp(y, -0.6e9, 1));
      put(1 - floor(clamp(x, -3e9, 0)));
      put(x < y ? clamp(x, 0, 9) : y);
      put_sign(min(whole, x));
      put_sign(max(abs(whole), abs(x)));
      put_sign(max(x, whole));
    })");
  const test::Buffers out = test::run_everywhere(module, {.buffers = {numbers, std::vector<u32>(12 * 256 * 2)}});
  EXPECT_EQ(out[1][2 * 2], 128U);
}

}  // namespace
}  // namespace weft::compiler
