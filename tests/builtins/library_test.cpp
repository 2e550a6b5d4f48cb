// The built-ins that are several ops, and the subgroup ops that are expanded, against answers worked out apart.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "support/run.h"

namespace weft::test {
namespace {

using testing::ElementsAre;

/// Each expression may use `one`, which is not a constant, and has its scalars listed in order.
template <class T>
std::vector<T> values_of(std::string_view expression, size_t count) {
  const char* type = std::is_same_v<T, float> ? "float" : "uint";
  const std::string source = fmt::format(R"(
    layout(binding = 0) buffer B {{ {0} result[]; }};
    layout(binding = 1) buffer One {{ float one; }};
    uint at = 0;
    void put({0} x) {{ result[at++] = x; }}
    void put({1}2 x) {{ put(x.x); put(x.y); }}
    void put({1}3 x) {{ put(x.xy); put(x.z); }}
    void put({1}4 x) {{ put(x.xyz); put(x.w); }}
    void main() {{ {2}; }})",
                                         type, std::is_same_v<T, float> ? "vec" : "uvec", expression);
  return run_everywhere(from_glsl(source), {.buffers = {std::vector<T>(count), std::vector{1.0F}}})[0].template as<T>();
}

void expect_floats(std::string_view statements, const std::vector<float>& expected) {
  EXPECT_THAT(values_of<float>(statements, expected.size()), testing::Pointwise(testing::FloatNear(2e-6F), expected))
      << statements;
}

TEST(Library, Common) {
  expect_floats(
      "put(radians(90 * one)); put(degrees(one / 64)); put(clamp(vec3(-2, 0.5, 9) * one, 0, 1));"
      "put(mix(vec2(2, 10), vec2(4, 0), one / 4)); put(step(one, vec3(0, 1, 2))); put(smoothstep(0, 4 * one, vec3(-1, "
      "1, 5)));"
      "vec2 whole; put(modf(vec2(-2.25, 3) * one, whole)); put(whole); put(pow(1.5 * one, 5.0))",
      {1.5707964F, 0.8952466F, 0, 0.5, 1, 2.5, 7.5, 0, 1, 1, 0, 0.15625, 1, -0.25, 0, -2, 3, 7.59375});
  EXPECT_THAT(values_of<u32>("float w; put(floatBitsToUint(vec2(modf(-3 * one, w), modf(one / 0, w))));"
                             "put(floatBitsToUint(mix(1e8 * one, 0.1, one)))",
                             3),
              ElementsAre(0x80000000, 0, 0x3dcccccd));
}

TEST(Library, Geometry) {
  expect_floats(
      "vec3 a = vec3(2, 3, 6) * one, up = vec3(0, one, 0); vec2 down = vec2(0.6, -0.8) * one;"
      "put(dot(a, a.zxy)); put(length(a)); put(distance(a, vec3(2, 0, 2))); put(cross(a, up)); put(normalize(a) * 7);"
      "put(faceforward(up, a, a).y); put(reflect(down, up.xy)); put(refract(down, up.xy, 0.5)); put(refract(down, "
      "up.xy, 2.0))",
      {36, 7, 5, -6, 0, 2, 2, 3, 6, -1, 0.6F, 0.8F, 0.3F, -0.9539392F, 0, 0});
}

TEST(Library, Matrices) {
  expect_floats(
      "mat3x2 m = mat3x2(1, 2, 3, 4, 5, 6) * one; put(m * vec3(1, 0, 2)); put(vec2(1, 10) * m);"
      "put(transpose(m)[1]); put(vec4(m * transpose(m))); put(outerProduct(m[0], vec3(3, 4, 5))[2])",
      {11, 14, 21, 43, 65, 2, 4, 6, 35, 44, 44, 56, 5, 10});
  expect_floats(
      "mat4 m = mat4(2, 1, 0, 3, 0, 1, 4, 1, 1, 0, 2, 0, 3, 2, 1, 1) * one; put(determinant(mat2(m)));"
      "put(determinant(mat3(m))); put(determinant(m)); put((inverse(m) * m)[1]); put((inverse(mat3(m)) * mat3(m))[2]);"
      "put(vec4(inverse(mat2(m))))",
      {2, 8, -34, 0, 1, 0, 0, 0, 0, 1, 0.5, -0.5, 0, 1});
}

TEST(Library, Packing) {
  EXPECT_THAT(values_of<u32>("vec4 v = vec4(-2, -0.25, 0.5, 1) * one; put(packUnorm4x8(v)); put(packSnorm4x8(v));"
                             "put(packUnorm2x16(v.zw)); put(packSnorm2x16(v.xy)); put(packHalf2x16(v.xw)); "
                             "put(unpackDouble2x32(double(one)))",
                             7),
              ElementsAre(0xff800000, 0x7f40e081, 0xffff8000, 0xe0008001, 0x3c00c000, 0, 0x3ff00000));
}

TEST(Library, UnpackingIsCorrectlyRounded) {
  const Buffers out = run_everywhere(from_glsl(R"(
    layout(local_size_x = 256) in;
    layout(binding = 0) buffer B { vec4 result[]; };
    void main() {
      uint i = gl_GlobalInvocationID.x;
      result[i] = vec4(unpackUnorm2x16(i).x, unpackSnorm2x16(i << 16).y, unpackUnorm4x8(i << 8).y, unpackSnorm4x8(i << 24).w);
    })"),
                                     {.buffers = {std::vector<float>(4 << 16)}, .groups = {256, 1, 1}});
  std::vector<float> expected;
  for (u32 i = 0; i < 1 << 16; ++i)
    expected.insert(expected.end(), {i / 65535.0F, std::max(static_cast<i16>(i) / 32767.0F, -1.0F),
                                     static_cast<u8>(i) / 255.0F, std::max(static_cast<i8>(i) / 127.0F, -1.0F)});
  EXPECT_EQ(difference({expected}, out), "");
}

TEST(Library, IntegerDotProductsExtendAndSaturate) {
  const Buffers out =
      run_everywhere(from_assembly(R"(
    OpCapability Shader
    OpCapability DotProduct
    OpCapability DotProductInputAll
    OpCapability DotProductInput4x8Bit
    OpCapability DotProductInput4x8BitPacked
    OpCapability Int8
    OpCapability Int16
    OpCapability Int64
    OpExtension "SPV_KHR_integer_dot_product"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %buffer
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %array ArrayStride 4
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %block Block
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %byte = OpTypeInt 8 0
    %short = OpTypeInt 16 0
    %long = OpTypeInt 64 0
    %bytes = OpTypeVector %byte 4
    %shorts = OpTypeVector %short 2
    %words = OpTypeVector %uint 2
    %ten = OpConstant %uint 10
    %array = OpTypeArray %uint %ten
    %block = OpTypeStruct %array
    %pointer = OpTypePointer StorageBuffer %block
    %buffer = OpVariable %pointer StorageBuffer
    %main = OpFunction %void None %function
    %entry = OpLabel
    %in = OpLoad %block %buffer
    %a = OpCompositeExtract %uint %in 0 0
    %b = OpCompositeExtract %uint %in 0 1
    %least = OpCompositeExtract %uint %in 0 2
    %large = OpCompositeExtract %uint %in 0 3
    %r0 = OpSDot %uint %a %b PackedVectorFormat4x8Bit
    %r1 = OpUDot %uint %a %b PackedVectorFormat4x8Bit
    %r2 = OpSUDot %uint %a %b PackedVectorFormat4x8Bit
    %r3 = OpSDotAccSat %uint %a %b %least PackedVectorFormat4x8Bit
    %r4 = OpUDotAccSat %uint %a %b %large PackedVectorFormat4x8Bit
    %r5 = OpSUDotAccSat %uint %a %b %least PackedVectorFormat4x8Bit
    %a8 = OpBitcast %bytes %a
    %b8 = OpBitcast %bytes %b
    %r6 = OpSUDot %uint %b8 %a8
    %wide = OpSDot %long %a8 %b8
    %halves = OpBitcast %words %wide
    %r7 = OpCompositeExtract %uint %halves 0
    %r8 = OpCompositeExtract %uint %halves 1
    %a16 = OpBitcast %shorts %a
    %b16 = OpBitcast %shorts %b
    %r9 = OpSDot %uint %a16 %b16
    %results = OpCompositeConstruct %array %r0 %r1 %r2 %r3 %r4 %r5 %r6 %r7 %r8 %r9
    %out = OpCompositeConstruct %block %results
    OpStore %buffer %out
    OpReturn
    OpFunctionEnd)"),
                     {.buffers = {std::vector<u32>{0xff020000, 0x05fe0000, 0x80000001, 0xffffff00, 0, 0, 0, 0, 0, 0}}});
  EXPECT_THAT(out[0].as<i32>(), ElementsAre(-9, 1783, 503, INT32_MIN, -1, INT32_MIN + 504, 1271, -9, -1, -254 * 1534));
}

TEST(Library, SubgroupOpsReadTheRightLanes) {
  for (const u32 size : {4, 8, 64}) {
    const Buffers out =
        run_everywhere(from_glsl(R"(
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer B { uint result[][12]; };
      void main() {
        uint i = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID, last = gl_SubgroupSize - 1;
        uint up = subgroupShuffleUp(i, 1), down = subgroupShuffleDown(i, 2);
        result[i] = uint[](subgroupShuffleXor(i, 3), lane < 1 ? 0 : up, lane + 2 > last ? 0 : down, subgroupBroadcast(i, 2),
                           subgroupQuadBroadcast(i, 1), subgroupQuadSwapVertical(i), uint(subgroupAny(lane == last)),
                           uint(subgroupAll(lane != last)), uint(subgroupAllEqual(i / 8)), 0, 0, 0);
        if (lane > 1) {
          result[i][9] = uint(subgroupElect());
          result[i][10] = uint(subgroupAll(lane > 1));
          result[i][11] = uint(subgroupAny(lane == 0));
        }
      })"),
                       {.buffers = {std::vector<u32>(64 * 12)}, .options = {.subgroup_size = size, .verify = true}});
    std::vector<u32> expected;
    for (u32 i = 0; i < 64; ++i) {
      const u32 lane = i % size;
      expected.insert(expected.end(), {i ^ 3, lane < 1 ? 0 : i - 1, lane + 2 >= size ? 0 : i + 2, i - lane + 2,
                                       i / 4 * 4 + 1, i ^ 2, 1, 0, size <= 8, lane == 2, lane > 1, 0});
    }
    EXPECT_EQ(difference({expected}, out), "") << size;
  }
}

}  // namespace
}  // namespace weft::test
