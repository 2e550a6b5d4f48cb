#include <fmt/core.h>

#include "agreement.h"

namespace weft::test {
namespace {

TEST(Control, StraightLine) { expect_agreement("return x * three + u;"); }

TEST(Control, InvocationIds) {
  expect_agreement(R"(
    uint h = gl_LocalInvocationIndex;
    for (int axis = 0; axis < 3; ++axis) {
      h = stir(stir(h, gl_LocalInvocationID[axis]), gl_GlobalInvocationID[axis]);
      h = stir(stir(h, gl_WorkGroupID[axis]), gl_NumWorkGroups[axis]);
    }
    return stir(stir(stir(stir(h, gl_SubgroupID), gl_SubgroupInvocationID), gl_NumSubgroups), gl_SubgroupSize);)");
}

TEST(Control, Branches) {
  expect_agreement(R"(
    uint h = 1;
    if (three == 3) h = data[x & 63]; else spare[id] = 1;
    if ((u & 1) != 0) { h += x; spare[id] = h; }
    if ((x & 1) != 0) { h = stir(h, 2); if ((x & 2) != 0) spare[id] += h; else h = data[h & 255]; } else h *= u;
    if (x == 12345) { spare[id] = 7; h = 0; }
    if (x != 12345) spare[id] ^= h;
    if ((x & 4) != 0) { if ((u & 2) != 0) h = three; else spare[id] += 5; }
    return h;)");
}

TEST(Control, BranchesOnIds) {
  expect_agreement(R"(
    if (me < 5) spare[id] += 1;
    if (me >= (u & 15)) spare[id] += 2;
    if (me == 0) spare[id] += 4;
    if (me == SIZE - 1) spare[id] += 8;
    if (int(me) - 3 < int(three)) spare[id] += 16;
    if (me - 3 < three) spare[id] += 32;
    if (gl_LocalInvocationID.x < 2 && gl_LocalInvocationID.y > 0) spare[id] += 64;
    if (gl_GlobalInvocationID.x >= 2 * SIZE + three) return 1;
    if (me + 0x7ffffffcu > 0x80000000u) spare[id] += 128;
    if (int(me + 0x7ffffffcu) > 0) spare[id] += 256;
    return x;)");
}

TEST(Control, ShortCircuits) {
  expect_agreement("bool bump(uint by) { spare[id] += by; return (data[id] & by) != 0; }",
                   "return uint(bump(1) && (bump(2) || bump(4)) || !bump(8));");
}

TEST(Control, UniformLoops) {
  expect_agreement(R"(
    for (uint i = 0; i < three; ++i)
      for (uint j = i; j < (u & 7); ++j) x = stir(x, data[i * 8 + j]);
    for (uint i = 0; i < 4; ++i) x = stir(x, i);
    for (uint i = three; i < 3; ++i) x = 0;
    return x;)");
}

TEST(Control, DivergentLoops) {
  expect_agreement(R"(
    uint h = u;
    for (uint i = 0; i < (x & 7); ++i)
      for (uint j = 0; j < (x >> i & 3); ++j) { h = stir(h, i + j); spare[id] += h; }
    for (uint i = me; i < 70; i += SIZE) h += data[i];
    do h = stir(h, x); while ((h & 3) != 0);
    return h;)");
}

TEST(Control, UniformValuesLeaveADivergentLoop) {
  expect_agreement(R"(
    uint i = 0, at = me, loaded = 0;
    bool is_odd = false;
    uint64_t wide = 1;
    for (;; ++i) {
      loaded = data[i];
      at += 2;
      is_odd = !is_odd;
      wide *= 0x10001;
      if (i == (x & 7)) break;
    }
    return stir(stir(stir(i, loaded), data[at]), uint(wide >> 24)) + uint(is_odd);)");
}

TEST(Control, BreakAndContinue) {
  expect_agreement(R"(
    uint h = 0, kept = 0;
    for (uint i = 0; i < 12; ++i) {
      if ((x >> i & 1) != 0) continue;
      ++kept;
      if ((u >> i & 3) == 0) continue;
      if ((x >> i & 15) == 6) { h += 1000; break; }
      if (i == (u & 15)) break;
      spare[id] = h = stir(h, kept);
    }
    return h + kept;)");
}

TEST(Control, AUniformExitUnderADivergentBranch) {
  expect_agreement(R"(
    uint i = 0;
    for (; i < 9; ++i) if ((x >> i & 1) != 0) { spare[id] += i; if (i >= three) break; }
    return i;)");
}

TEST(Control, ReturnsFromDeepInside) {
  expect_agreement(R"(
    if ((x & 7) == 0) return 1;
    for (uint i = 0; i < 5; ++i) {
      for (uint j = 0; j < three; ++j) {
        if ((stir(x, i * j) >> 8 & 7) == 0) return i * 16 + j;
        spare[id] += j;
      }
      if ((u >> i & 7) == 0) return u;
    }
    return 2;)");
}

TEST(Control, Switches) {
  expect_agreement(R"(
    uint h = 0;
    for (uint i = 0; i < 4; ++i) {
      switch ((i < 2 ? x : u) >> 3 * i & 7) {
        case 0: h += 1;
        case 5: h = stir(h, 2); break;
        default: spare[id] += h;
        case 1: if ((x & 256) != 0) continue; h += 3; break;
        case 2: return h;
      }
      h *= 3;
    }
    return h;)");
}

TEST(Control, AnEdgeTestWhoseBoundWrapsAround) {
  expect_agreement("if (three < me - three) return data[me] + x; return u;");
  expect_agreement("if (int(three) < int(me + 0x7ffffffb + three)) return data[me] + x; return u;");
}

TEST(Control, WalksAlongRows) {
  constexpr std::array<const char*, 3> kLoops[] = {{"uint", "0", "u % 14"},
                                                   {"uint", "three", "u % 9"},
                                                   {"int", "-2", "int(u % 11) - 3"},
                                                   {"uint", "-three", "~(u & 3)"},
                                                   {"int", "0x7ffffff9", "0x7fffffff - int(u & 3)"}};
  for (const auto& [type, first, bound] : kLoops) {
    const std::string loop = fmt::format("for ({} k = {}; k < {}; ++k)", type, first, bound);
    const std::string column = fmt::format("uint(k) - uint({})", first);
    expect_agreement(fmt::format("{} x = stir(x, data[me * (three + 11) + {}]); return x;", loop, column));
    expect_agreement(fmt::format("if (id < 256) {} spare[id * 16 + {}] = ++x; return x;", loop, column));
  }
}

TEST(Control, LoopValuesTradePlaces) {
  expect_agreement(R"(
    uint a = x, b = u, c = three;
    for (uint i = 0; i < (x & 7); ++i) { uint t = a; a = b; b = c; c = t; }
    uint p = u, q = three;
    for (uint i = 0; i < (u & 7); ++i) { uint t = p; p = q; q = t; }
    return stir(stir(stir(a, b), c), p - q);)");
}

TEST(Control, EveryTypeCrossesBranchesAndLoops) {
  expect_agreement(R"(
    bool t = false; uint8_t b = uint8_t(1); int16_t s = int16_t(u); int64_t l = x;
    float16_t h = 1.0hf; float f = 2; double d = 3;
    for (uint i = 0; i < (x & 7); ++i) {
      if ((x >> i & 8) != 0) { t = !t; b *= uint8_t(77); l = l * l - 5; h += 0.3hf; spare[id] += 1; }
      else { s -= int16_t(20000); f *= 1.7; d = d / 3 + f; }
    }
    uint ints = stir(stir(uint(t), uint(b)), stir(uint(s), uint(l >> 20)));
    return stir(ints, floatBitsToUint(float(h) + f)) + unpackDouble2x32(d).x;)");
}

TEST(Control, Calls) {
  expect_agreement(
      R"(
    uint calls = 0;
    uint digits(uint n, out uint last) { ++calls; uint count = 0; for (last = 0; n != 0; n /= 10) { last = n; ++count; } return count; }
    void twice(inout uvec2 v) { if (v.x > v.y) { v = v.yx; return; } uint last; v.x += digits(v.y, last); v.y = last; })",
      "uvec2 v = uvec2(x >> (x & 31), u >> 12); twice(v); if ((x & 64) != 0) twice(v); return stir(v.x, v.y) + calls;");
}

TEST(Control, MoreLiveValuesThanRegisters) {
  expect_agreement(R"(
    #define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11) F(12) F(13) F(14) F(15) F(16) F(17)
    #define START(n) uint v##n = data[(x & 1023) + n], s##n = data[group + n];
    #define STEP(n) v##n += h; s##n ^= t; h = stir(h, v##n); t = stir(t, s##n);
    #define END(n) h = stir(h, v##n + s##n);
    )",
                   R"(
    uint h = x, t = u;
    EACH(START)
    for (uint i = 0; i < three; ++i) { EACH(STEP) if ((h & 3) == 0) spare[id] = h; }
    if ((x & 1) != 0) { EACH(STEP) }
    EACH(END)
    return h;)");
}

}  // namespace
}  // namespace weft::test
