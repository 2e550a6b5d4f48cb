// What glslang emits.
#include <bit>

#include "samples.h"

namespace weft::test {
namespace {

Sample sample(const char* name, const char* source, std::function<u32(u32)> answer) {
  return {name, [source] { return from_function(source); }, std::move(answer)};
}

/// The sum of `term` over the lanes of x's subgroup of 8.
u32 over_subgroup(u32 x, const std::function<u32(u32)>& term) {
  u32 sum = 0;
  for (u32 other = x & 8; other < (x & 8) + 8; ++other) sum += term(other);
  return sum;
}

// For a body that is GLSL and C++ at once.
#define BOTH(name, ...) sample(name, "uint f(uint x) {" #__VA_ARGS__ "}", [](u32 x) -> u32 { __VA_ARGS__ })

// clang-format off
std::vector<Sample> control_flow() {
  using uint = u32;
  return {
    BOTH("switch_in_loop",
      uint r = 1u;
      for (uint i = 0u; i < 5u; ++i) {
        switch ((x + 3u * i) % 13u) {
          case 0u: case 7u: case 8u: r += 3u; break;
          case 1u: continue;
          case 2u: if (r > 9u) break; r *= 5u; break;
          case 4u: return r + 1000u;
          case 11u: case 5u: for (uint k = 0u; k < x; ++k) { if (k == 3u) break; r += k; } break;
          default: r ^= 6u;
        }
        r += 10u;
      }
      return r;),
    BOTH("returns_from_nested_loops",
      uint r = 0u;
      do {
        uint j = 0u;
        while (true) {
          if (++j > x) break;
          if (j % 3u == 0u) continue;
          if (r > 40u && j == 4u) return r;
          r += j;
        }
      } while (++r < 50u || (x > 3u && r % 4u != 0u));
      return r + 7u;),
    sample("fall_through", R"(
      uint f(uint x) {
        uint r = 0;
        switch (int(x) - 2) { case -2: r += 1; case 5: r += 2; default: r += 4; case 1: r += 8; break; case 9: r = 99; }
        return r;
      })", [](u32 x) { return x == 0 ? 15 : x == 7 ? 14 : x == 3 ? 8 : x == 11 ? 99 : 12; }),
    sample("calls", R"(
      struct Pair { uint a; uvec2 b; };
      uint calls = 5;
      Pair swapped(Pair p, inout uint n, out uint m) { m = n++; ++calls; return Pair(p.b.y, uvec2(p.a, p.b.x)); }
      uint f(uint x) {
        uint n = x, m;
        Pair p = swapped(swapped(Pair(1, uvec2(2, 3)), n, m), n, m);
        return p.a * 10000 + p.b.x * 1000 + n + m + calls;
      })", [](u32 x) { return 23000 + (x + 2) + (x + 1) + 7; }),
  };
}

std::vector<Sample> memory() {
  return {
    sample("std140_and_row_major", R"(
      layout(binding = 1, std140) uniform U { uint a[2]; layout(row_major) mat2x3 r[2]; mat2 c; } u;
      uint f(uint x) {
        mat2x3 whole = u.r[x & 1];
        return u.a[x & 1] + 1000 * floatBitsToUint(whole[1][x % 3]) + 1000000 * floatBitsToUint(u.c[x & 1].y);
      })", [](u32 x) { return 100 + 4 * (x & 1) + 1000 * (109 + 12 * (x & 1) + 4 * (x % 3)) + 1000000 * (133 + 4 * (x & 1)); }),
    sample("scalar_layout_and_length", R"(
      struct Item { uvec3 v; uint16_t h; uint8_t b; };
      layout(binding = 1, scalar) readonly buffer B { uint first; Item items[]; };
      layout(push_constant) uniform P { layout(offset = 8) ivec2 p; };
      uint f(uint x) { return items[x % 8].v.z + 1000 * uint(items[1].h) + 1000000 * items.length() + p[x & 1]; })",
      [](u32 x) { return 103 + 4 * (x % 8) + 108000 + 15000000 + 102 + (x & 1); }),
    sample("aliased_views", R"(
      layout(binding = 1) readonly buffer R { uvec2 pairs[]; };
      layout(binding = 1) writeonly buffer W { uint singles[]; };
      uint f(uint x) { uint old = pairs[x].y; singles[2 * x + 1] = 7; return old * 10 + pairs[x].y; })",
      [](u32 x) { return (101 + 2 * x) * 10 + 7; }),
    sample("descriptor_array", R"(#version 460
      #extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0) buffer Each { uint w[]; } each[2];
      uint f(uint x) { return each[nonuniformEXT(x & 1)].w[x]; })", [](u32 x) { return x + 100 * (x & 1); }),
    sample("tables", R"(
      const ivec2 kTable[3] = {ivec2(1, -2), ivec2(3, 4), ivec2(5, 6)};
      uint other[4] = {9, 8, 7, 6};
      uint f(uint x) { uint own[3] = {10, 20, 30}; own[x % 3] += 1; return kTable[x % 3].y + other[x & 3] + own[1]; })",
      [](u32 x) { return (x % 3 == 0 ? -2 : 2 + 2 * (x % 3)) + 9 - (x & 3) + 20 + (x % 3 == 1); }),
    sample("arrays_sized_by_spec_constants", R"(
      layout(constant_id = 3) const int kRows = 3;
      layout(constant_id = 4) const bool kDoubles = true;
      const int kCount = kDoubles ? kRows * 2 : kRows;
      uint total(uvec2 a[kCount]) { uint r = 0; for (int i = 0; i < kCount; ++i) r += a[i].y; a[0].y = 0; return r; }
      uint f(uint x) {
        uvec2 a[kCount];
        for (int i = 0; i < kCount; ++i) a[i] = uvec2(0, x + i);
        return total(a) + a[0].y;
      })", [](u32 x) { return 7 * x + 15; }),
    sample("large_array_as_a_value", R"(
      uint[1100] filled(uint x) { uint a[1100]; for (uint i = 0; i < 1100; ++i) a[i] = i * x; return a; }
      uint f(uint x) { return filled(x)[1099] + filled(2)[x]; })", [](u32 x) { return 1101 * x; }),
    sample("zeroed_shared_and_atomics", R"(#version 460
      #extension GL_EXT_null_initializer : require
      shared int sums[4] = {};
      uint f(uint x) {
        atomicAdd(sums[0], int(x));
        atomicMin(sums[1], -int(x));
        atomicCompSwap(sums[2], 0, 5);
        atomicOr(sums[3], 1 << x);
        barrier();
        return sums[x & 3];
      })", [](u32 x) { return std::array<u32, 4>{120, -15U, 5, 0xffff}[x & 3]; }),
    sample("overlaid_shared_blocks", R"(#version 460
      #extension GL_EXT_shared_memory_block : require
      shared A { uvec2 pairs[16]; };
      shared B { layout(offset = 4) uint singles[31]; };
      uint f(uint x) { pairs[x] = uvec2(x, 50 + x); barrier(); return singles[30 - 2 * x]; })",
      [](u32 x) { return 65 - x; }),
    sample("memory_model", R"(#version 460
      #pragma use_vulkan_memory_model
      #extension GL_KHR_memory_scope_semantics : require
      layout(binding = 1) devicecoherent buffer B { uint w[]; };
      shared uint s[16];
      uint f(uint x) {
        s[x] = x;
        atomicStore(w[x], 3 * x, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
        controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer | gl_StorageSemanticsShared,
                       gl_SemanticsAcquireRelease);
        return w[15 - x] + s[x ^ 1] + atomicLoad(w[20], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
      })", [](u32 x) { return 3 * (15 - x) + (x ^ 1) + 120; }),
    sample("storage_without_arithmetic", R"(#version 460
      #extension GL_EXT_shader_16bit_storage : require
      #extension GL_EXT_shader_8bit_storage : require
      struct Cell { float16_t h; int8_t i; uint8_t u; i16vec2 v; };
      layout(binding = 1) buffer B { Cell cells[]; };
      uint f(uint x) {
        cells[x].h = float16_t(2048.0 + float(x));
        cells[x].i = int8_t(x < 8 ? int(x) * 30 : -3);
        if (x > 4) cells[x].u = uint8_t(x * 50); else cells[x].u = uint8_t(1u);
        cells[x].v = i16vec2(ivec2(x, -70000));
        return uint(float(cells[x].h)) + int(cells[x].i) * 10000 + uint(cells[x].u) * 100 + ivec2(cells[x].v).y;
      })", [](u32 x) {
        return 2048 + (x % 4 == 1 ? x - 1 : x % 4 == 3 ? x + 1 : x) + static_cast<i8>(x < 8 ? x * 30 : -3) * 10000 +
               (x > 4 ? x * 50 % 256 : 1) * 100 - 4464;
      }),
  };
}

std::vector<Sample> arithmetic() {
  return {
    sample("bitcasts", R"(
      uint f(uint x) {
        u8vec4 bytes = unpack8(0x04030201u + x);
        uint64_t wide = pack64(u16vec4(bytes.wzyx));
        return unpack32(wide).y + pack16(bytes.yz) + packFloat2x16(f16vec2(1, unpackFloat2x16(0x4000u).x));
      })", [](u32 x) { return 2 + ((1 + x) << 16) + 0x0302 + 0x40003c00; }),
    sample("halves_without_short_integers", R"(
      uint f(uint x) { return packFloat2x16(unpackFloat2x16(0x3c00u + (x << 10)).xx * float16_t(2)); })",
      [](u32 x) { return (0x4000 + (x << 10)) * 0x10001; }),
    sample("second_results", R"(
      uint f(uint x) {
        uint carry, borrow, high, low; int exponent; float whole;
        uaddCarry(0xfffffff8u, x, carry);
        usubBorrow(3u, x, borrow);
        umulExtended(x, 0x80000000u, high, low);
        float m = frexp(float(x + 1), exponent), part = modf(float(x) / 4, whole);
        return carry + 2 * borrow + 4 * high + 100 * exponent + 1000 * uint(ldexp(m, exponent) + whole + 4 * part);
      })", [](u32 x) {
        return (x >= 8) + 2 * (x > 3) + 4 * (x / 2) + 100 * std::bit_width(x + 1) + 1000 * (x + 1 + x / 4 + x % 4);
      }),
    sample("matrices", R"(
      uint f(uint x) {
        mat2x3 a = mat2x3(1, 2, 3, 4, 5, x);
        mat2 square = transpose(a) * a;
        vec3 column = a * vec2(1, 2);
        return uint(square[0][1] + 100 * column.z + 10000 * (vec3(1, 0, 1) * a).y + outerProduct(vec2(1, 2), column)[1][1]);
      })", [](u32 x) { return 14 + 3 * x + 100 * (3 + 2 * x) + 10000 * (4 + x) + 24; }),
    sample("vectors", R"(
      uint f(uint x) {
        uvec4 v = uvec4(1, 2, 3, 4);
        v[x & 3] = 9;
        v.zx = mix(v.xy, uvec2(7), bvec2(x > 7, false));
        return uint(dot(vec4(v), vec4(1, 10, 100, 1000))) + uint(any(equal(v, uvec4(7)))) * 10000 + gl_LocalInvocationID[x & 1];
      })", [](u32 x) {
        const auto at = [&](u32 i) { return (x & 3) == i ? 9 : i + 1; };
        return 11 * at(1) + 100 * (x > 7 ? 7 : at(0)) + 1000 * at(3) + (x > 7) * 10000 + (x % 2 == 0 ? x : 0);
      }),
    sample("doubles_and_longs", R"(
      uint f(uint x) {
        double third = double(x + 1) / 3.0lf;
        int64_t big = int64_t(x) * -3000000000l;
        return unpackDouble2x32(third).x + uint(big >> 32) + uint(isinf(1.0 / float(x))) + uint(isnan(0.0 / float(x)));
      })", [](u32 x) {
        return static_cast<u32>(std::bit_cast<u64>((x + 1) / 3.0) + (i64{x} * -3000000000 >> 32)) + (x == 0 ? 2 : 0);
      }),
  };
}

std::vector<Sample> subgroups() {
  return {
    sample("ballots", R"(
      uint f(uint x) {
        uvec4 b = subgroupBallot(x % 3 == 1);
        return subgroupBallotBitCount(b) + 10 * subgroupBallotInclusiveBitCount(b) + 100 * subgroupBallotExclusiveBitCount(b) +
               1000 * subgroupBallotFindLSB(b) + 10000 * subgroupBallotFindMSB(uvec4(~0u)) +
               100000 * uint(subgroupInverseBallot(b)) + 1000000 * uint(subgroupBallotBitExtract(b, 2));
      })", [](u32 x) {
        const auto below = [&](u32 end) { return over_subgroup(x, [&](u32 y) { return y % 3 == 1 && y < end; }); };
        return below(16) + 10 * below(x + 1) + 100 * below(x) + 1000 * (x < 8 ? 1 : 2) + 70000 + 100000 * (x % 3 == 1) +
               1000000 * (x >= 8);
      }),
    sample("lane_masks", R"(
      uint f(uint x) {
        return gl_SubgroupEqMask.x ^ gl_SubgroupGeMask.x << 8 ^ gl_SubgroupGtMask.x << 12 ^ gl_SubgroupLeMask.x << 20 ^
               gl_SubgroupLtMask.x << 24 ^ gl_SubgroupGeMask.y;
      })", [](u32 x) {
        const u32 own = 1 << x % 8, less = own - 1;
        return own ^ (255 - less) << 8 ^ (255 - less - own) << 12 ^ (less + own) << 20 ^ less << 24;
      }),
    sample("reductions", R"(
      uint f(uint x) {
        uint r = subgroupClusteredMax(x, 4) + uint(subgroupXor(x == 2)) * 100;
        if (x % 2 == 1) r += 1000 * subgroupExclusiveAdd(uvec2(1, x)).y + uint(subgroupElect()) * 200;
        return r + uint(subgroupAllEqual(uvec2(1, x / 12))) * 400;
      })", [](u32 x) {
        const u32 odd_before = over_subgroup(x, [&](u32 y) { return y % 2 == 1 && y < x ? y : 0; });
        return (x | 3) + (x < 8) * 500 + (x % 2 == 1 ? 1000 * odd_before + (x % 8 == 1) * 200 : 0);
      }),
    sample("shuffles", R"(
      uint f(uint x) {
        return subgroupShuffleXor(x, 5) | subgroupBroadcast(x, 3) << 4 | subgroupQuadSwapVertical(x) << 8 |
               subgroupQuadBroadcast(x, 1) << 12 | subgroupShuffle(x, 7 - x % 8) << 16 | subgroupBroadcastFirst(x) << 20;
      })", [](u32 x) { return (x ^ 5) | ((x & 8) + 3) << 4 | (x ^ 2) << 8 | ((x & 12) + 1) << 12 | (x ^ 7) << 16 | (x & 8) << 20; }),
  };
}
// clang-format on

#undef BOTH

}  // namespace

std::vector<Sample> glsl_samples() {
  std::vector<Sample> all = control_flow();
  for (const std::vector<Sample>& more : {memory(), arithmetic(), subgroups()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

}  // namespace weft::test
