// Barriers and shared memory.
#include "agreement.h"

namespace weft::test {
namespace {

constexpr std::string_view kShared = R"(
  shared uint words[SIZE], one;
  uint exchange(uint value, uint from) { barrier(); words[me] = value; barrier(); return words[from % SIZE]; })";

TEST(Workgroup, OneBarrier) { expect_agreement(kShared, "words[me] = x; barrier(); return words[SIZE - 1 - me] + x;"); }

TEST(Workgroup, ValuesOfEveryTypeLiveAcrossBarriers) {
  expect_agreement(kShared, R"(
    bool t = (x & 1) != 0; uint8_t b = uint8_t(x >> 3); uint64_t l = uint64_t(x) * u; double d = double(x) / 7;
    float16_t h = float16_t(x & 255) / 3.0hf; uint s = data[u & 1023], old = spare[id];
    spare[id] = 5;
    uint got = exchange(exchange(x, me + 1), x);
    return stir(stir(t ? got : s, uint(b) + old), stir(uint(l >> 29), unpackDouble2x32(d).x)) + uint(h * 8.0hf);)");
}

TEST(Workgroup, TreeReduction) {
  expect_agreement(kShared, R"(
    words[me] = x;
    barrier();
    for (uint stride = 128; stride > 0; stride >>= 1) {
      if (me < stride && me + stride < SIZE) words[me] = stir(words[me], words[me + stride]);
      barrier();
    }
    return words[0] + me;)");
}

TEST(Workgroup, BarriersInNestedLoopsAndBranches) {
  expect_agreement(kShared, R"(
    for (uint i = 0; i < three; ++i) {
      if ((u >> i & 1) != 0) x += exchange(x, me + i); else x ^= i;
      for (uint j = 0; j < 4; ++j) {
        if ((u >> 4 + j & 3) == 0) continue;
        for (uint k = 0; k < (x & 3); ++k) spare[id] += k;
        x = stir(x, exchange(x, me ^ 1 << j));
        if ((u >> 8 + i + j & 7) == 0) break;
      }
      if ((u >> 16 + i & 7) == 0) return x + 1;
    }
    return x;)");
}

TEST(Workgroup, BarriersUnderConditionsThatOnlyHappenToBeUniform) {
  expect_agreement(kShared, R"(
    if (me == SIZE / 2) one = x & 3;
    uint same = exchange(u, x);
    for (uint i = 0; i < one; ++i) x += exchange(x, me + 1);
    if ((same & 1) != 0) x = exchange(x, me + 2);
    while ((same & 6) != 0) same = exchange(same >> 1, x);
    return x + same;)");
}

TEST(Workgroup, OneInvocationWorksBetweenBarriers) {
  expect_agreement(kShared, R"(
    words[me] = x;
    barrier();
    if (me == 0) { uint sum = 0; for (uint i = 0; i < SIZE; ++i) { uint word = words[i]; words[i] = sum; sum += word; } one = sum; }
    barrier();
    return words[me] ^ one;)");
}

TEST(Workgroup, ABarrierDoesNotWaitForThoseThatReturned) {
  expect_agreement(kShared, R"(
    words[me] = x;
    barrier();
    if ((x & 3) == 0) return 1;
    uint got = exchange(x + 1, me + 1);
    for (uint i = 0; i < three; ++i) {
      if ((x >> 2 + i & 3) == 0) return got;
      got += exchange(got, me + 2);
    }
    return got;)");
}

TEST(Workgroup, BuffersCarryValuesAcrossABarrier) {
  expect_agreement("spare[id] = x; memoryBarrierBuffer(); barrier(); return spare[group * SIZE + (me + 1) % SIZE];");
}

TEST(Workgroup, TilesAndStructsOfMixedWidths) {
  expect_agreement(R"(
    struct Cell { uint8_t b; double d; bool t; u16vec3 s; };
    shared Cell cells[gl_WorkGroupSize.z][gl_WorkGroupSize.y][gl_WorkGroupSize.x + 1];)",
                   R"(
    uvec3 at = gl_LocalInvocationID, across = gl_WorkGroupSize - 1 - at;
    cells[at.z][at.y][at.x] = Cell(uint8_t(x), double(x), x > u, u16vec3(x, x >> 8, x >> 16));
    barrier();
    Cell cell = cells[across.z][across.y][across.x];
    return stir(uint(cell.b) + uint(cell.t), uint(cell.d)) + cells[0][across.y][at.x].s[x % 3];)");
}

TEST(Workgroup, PrivateArraysLiveAcrossBarriers) {
  expect_agreement(kShared, R"(
    uint own[9];
    for (uint i = 0; i < 3 * three; ++i) own[i] = x + i;
    for (uint i = 0; i < three; ++i) own[(x + i) % 9] += exchange(own[(u + i) % 9], me + 1);
    return stir(own[x % 9], own[three]);)");
}

TEST(Workgroup, AHistogramInSharedMemory) {
  expect_agreement("shared uint bins[16];", R"(
    for (uint i = me; i < 16; i += SIZE) bins[i] = 0;
    barrier();
    for (int i = 0; i < 4; ++i) if ((x >> 20 + i & 1) != 0) atomicAdd(bins[bitfieldExtract(x, 4 * i, 4)], 1);
    barrier();
    for (uint i = me; i < 16; i += SIZE) atomicAdd(spare[i], bins[i]);
    return bins[x & 15];)");
}

TEST(Workgroup, EachTicketIsDrawnOnce) {
  expect_agreement(R"(
    if ((x & 1) != 0) atomicAdd(spare[1 + atomicAdd(spare[0], 1)], 1);
    for (uint seen = 0, wanted; wanted = seen, (seen = atomicCompSwap(spare[4000 + group], wanted, wanted + x)) != wanted;) {}
    return x;)");
}

TEST(Workgroup, AtomicsOnOneWordSeeEachOtherInOrder) {
  for (const std::string op : {"atomicAdd", "atomicMax", "atomicMin", "atomicOr", "atomicAnd", "atomicXor"})
    expect_agreement("if (me == 0) spare[group] = u; barrier(); return x % 5 == 0 ? 1 : " + op + "(spare[group], x);");
  expect_agreement("layout(binding = 2) buffer Sums { float sums[]; };",
                   "return x % 5 == 0 ? 1 : floatBitsToUint(atomicAdd(sums[group], float(x)));");
}

TEST(Workgroup, ALookBackScanFinishes) {
  expect_agreement("layout(binding = 2) coherent buffer Flags { uint totals[]; }; shared uint before;", R"(
    if (me == 0) {
      uint seen = 1;
      if (group > 0) do seen = atomicOr(totals[group - 1], 0); while (seen == 0);
      atomicExchange(totals[group], seen + (u & 255));
      before = seen;
    }
    barrier();
    return before + me;)");
}

}  // namespace
}  // namespace weft::test
