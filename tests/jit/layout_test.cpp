// Structs, matrices, private arrays and the other ways to reach memory.
#include "agreement.h"

namespace weft::test {
namespace {

TEST(Layout, Vectors) {
  expect_agreement(R"(
    layout(binding = 0) readonly buffer Pairs { uvec2 pairs[]; };
    layout(binding = 0, scalar) readonly buffer Triples { uvec3 triples[]; };
    layout(binding = 0) readonly buffer Quads { uvec4 quads[]; };
    layout(binding = 0) readonly buffer Bytes { i8vec4 bytes[]; };
    layout(binding = 0) readonly buffer Shorts { u16vec4 shorts[]; };
    layout(binding = 2) buffer OutQuads { uvec4 out_quads[]; };)",
                   R"(
    uvec4 v = quads[id & 1023] + quads[x & 1023].wzyx + uvec4(bytes[id]) + uvec4(shorts[id / 2]) + uvec4(pairs[me], pairs[u & 255]);
    if (id < thousand && (x & 3) != 0) { v.xyz += triples[id]; out_quads[id] = v; }
    if (id < thousand && (x & 3) == 0) out_quads[id].yw = v.xz;
    return stir(stir(v.x, v.y), stir(v.z, v.w)) + quads[me][x & 3] + v[u & 3];)");
}

TEST(Layout, StructsOfMixedWidths) {
  expect_agreement(R"(
    struct Block { uint16_t scale; uint8_t bytes[16]; };
    struct Record { uint8_t tag; uint64_t wide; uint16_t small[3]; uint word; };
    layout(binding = 0, scalar) readonly buffer Blocks { uint header; Block blocks[]; };
    layout(binding = 2) buffer Records { Record records[]; };)",
                   R"(
    uint h = header + blocks[id / 16].scale * uint(blocks[id / 16].bytes[id % 16]) + uint(blocks[me].bytes[x & 15]);
    if (id < 500) {
      records[id] = Record(uint8_t(h), uint64_t(x) * u, uint16_t[](uint16_t(1), uint16_t(x), uint16_t(u)), h);
      records[id].small[x % 3] += uint16_t(7);
    }
    return h + blocks.length() + records.length();)");
}

TEST(Layout, Std140AndRowMajorMatrices) {
  expect_agreement(R"(
    layout(binding = 0, std140) uniform Constants { uint padded[9]; uvec3 three_words; uint packed; layout(row_major) mat3x2 rows[5]; mat2x3 columns; };)",
                   R"(
    uint h = stir(padded[x % 9], padded[three]) + three_words[x % 3] + packed;
    return stir(h, floatBitsToUint(rows[x % 5][u % 3][x >> 8 & 1])) + floatBitsToUint(columns[x & 1].z);)");
}

TEST(Layout, TwoViewsOfOneBuffer) {
  expect_agreement("layout(binding = 2) buffer SpareBytes { uint8_t spare_bytes[]; };", R"(
    spare[id] = x;
    memoryBarrierBuffer();
    spare_bytes[4 * id + (x & 3)] = uint8_t(u);
    memoryBarrierBuffer();
    return spare[id];)");
}

TEST(Layout, AnArrayOfBuffers) {
  expect_agreement(
      "#extension GL_EXT_nonuniform_qualifier : require\nlayout(binding = 0) buffer Any { uint words[]; } any[3];", R"(
    any[three - 1].words[id] = x + 1;
    return any[nonuniformEXT(x & 2)].words[id] + any[u & 2].words[id] + any[nonuniformEXT(x % 3)].words.length();)");
}

TEST(Layout, PrivateArrays) {
  expect_agreement(R"(
    uint small[4] = uint[](1, 2, 3, 4), large[70];
    for (uint i = 0; i < 67 + three; ++i) large[i] = x * i;
    small[x & 3] = u;
    small[u & 3] += x;
    for (uint i = 0; i < (x & 7); ++i) large[(x >> i) % 70] += large[i] + small[i & 3];
    if ((x & 8) != 0) large[three] = 5;
    return stir(stir(large[3], large[u % 70]), large[(x >> 1) % 70]) + large[me % 70] + small[x >> 30];)");
}

TEST(Layout, PrivateArraysOfMixedWidths) {
  expect_agreement("struct Item { uint8_t b; bool t; double d; u16vec3 s; }; Item items[6][3];", R"(
    for (uint i = 0; i < 6 * three; ++i) items[i / 3][i % 3] = Item(uint8_t(x + i), (x >> i & 1) != 0, double(x) * i, u16vec3(i, x, u));
    if ((x & 1) != 0) items[x % 6][u % 3] = items[u % 6][x % 3];
    items[x % 5][1].s[x % 3] += uint16_t(9);
    Item item = items[(x >> 4) % 6][(x >> 8) % 3];
    return stir(stir(uint(item.b), uint(item.t)), stir(uint(item.d / 32), item.s.x + item.s.y + item.s.z));)");
}

TEST(Layout, AStackForEachInvocation) {
  expect_agreement(R"(
    uint stack[16], top = 0, h = 0;
    stack[top++] = x & 63;
    while (top > 0) {
      uint node = stack[--top];
      h = stir(h, node);
      if (node > 3) { stack[top++] = node / 2; stack[top++] = node / 3; }
    }
    return h;)");
}

TEST(Layout, ConstantTables) {
  expect_agreement(
      R"(
    const uint primes[11] = uint[](2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31);
    const i8vec2 steps[4] = i8vec2[](i8vec2(-1, 0), i8vec2(1, 0), i8vec2(0, -128), i8vec2(0, 127));
    const double halves[3] = double[](0.5, 0.25, 0.125);)",
      "return primes[x % 11] * primes[u % 11] + primes[me % 11] + steps[x & 3][u & 1] + uint(x * halves[x % 3]);");
}

TEST(Layout, DeviceAddresses) {
  const ir::Module module = from_glsl(R"(
    #extension GL_EXT_buffer_reference2 : require
    layout(local_size_x = 13) in;
    layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
    layout(buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
    layout(push_constant) uniform Push { Words from, to; };
    void main() {
      uint i = gl_GlobalInvocationID.x, x = from.at[i];
      Words either = (x & 1) != 0 ? from : to;
      Word own = Word(to) + i;
      own.value = either.at[i] + Word(uint64_t(from) + 4 * (x % 39)).value;
      if ((x & 2) != 0) atomicAdd(to.at[39], x);
    })");
  Dispatch dispatch{.buffers = {random_buffer(ir::Type::I32, 39), random_buffer(ir::Type::I32, 40, 2)},
                    .groups = {3, 1, 1}};
  dispatch.adjust = [](abi::Launch& launch, std::span<abi::Descriptor> descriptors) {
    for (size_t i = 0; i < 2; ++i) std::memcpy(&launch.push[8 * i], &descriptors[i].data, 8);
  };
  expect_agreement(module, dispatch, "two addresses");
}

TEST(Layout, WorkgroupsStartAtTheFirstGroup) {
  Shader s({3, 2, 1});
  const Array out = s.buffer(ir::Type::I32);
  const ir::Value x = s.id(ir::Op::GlobalId, 0), y = s.id(ir::Op::GlobalId, 1), z = s.id(ir::Op::GlobalId, 2);
  const ir::Value row = s.b.alu(ir::Op::Iadd, {s.affine(z, 8, 0), y});
  s.store(out, s.b.alu(ir::Op::Iadd, {s.affine(row, 64, 0), x}), s.affine(s.id(ir::Op::GroupId), 1, 1));
  Dispatch dispatch{.buffers = {{ir::Type::I32, 64 * 8 * 4}}, .groups = {11, 2, 2}};
  dispatch.adjust = [](abi::Launch& launch, std::span<abi::Descriptor>) { launch.first_group = {5, 1, 2}; };
  expect_agreement(s.finish(), dispatch, "a base of 5, 1, 2");
}

}  // namespace
}  // namespace weft::test
