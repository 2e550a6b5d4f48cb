// Programs that a plausible mistake in the vectoriser would get wrong, each with its right answer, at every lane count.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numeric>
#include <string>
#include <vector>

#include "ir/text/text.h"
#include "support/vectorised.h"

namespace weft::simd {
namespace {

using Words = std::vector<u32>;

// Returns the first buffer, on which all engines and lane counts agree.
Words agreed_words(const ir::Module& module, const test::Dispatch& dispatch) {
  const test::Buffers expected = test::run_everywhere(module, dispatch);
  for (const u32 lanes : test::kLaneCounts)
    EXPECT_EQ(test::difference(expected, test::run_vectorised(module, dispatch, lanes)), "") << lanes << " lanes";
  return expected[0].as<u32>();
}

ir::Module shader_of_64(std::string_view declarations, std::string_view body) {
  return test::from_glsl(fmt::format(
      "layout(local_size_x = 64) in; layout(binding = 0) buffer V {{ uint v[]; }};\n"
      "layout(push_constant) uniform P {{ uint p, q; }};\n{}\nvoid main() {{ uint l = gl_LocalInvocationIndex; {} }}",
      declarations, body));
}

template <class OfIndex>
Words words_of(u32 count, OfIndex of_index) {
  Words words(count);
  for (u32 i = 0; i < count; ++i) words[i] = of_index(i);
  return words;
}

TEST(Hazard, ABoundThatWrapsAroundWithinAGangIsNotAboveAllLanes) {
  const ir::Module unsigned_bound = shader_of_64("", "if (p < q + l) v[l] = 1;");
  EXPECT_EQ(agreed_words(unsigned_bound, {.buffers = {Words(64)}, .push = Words{100, ~1U}}),
            words_of(64, [](u32 l) { return l < 2; }));
  const ir::Module signed_bound = shader_of_64("", "if (int(p) < int(q + l)) v[l] = 1;");
  EXPECT_EQ(agreed_words(signed_bound, {.buffers = {Words(64)}, .push = Words{100, 0x7ffffffe}}),
            words_of(64, [](u32 l) { return l < 2; }));
}

// The outer loop has one `repeat`, and its operand is uniform, but lanes take it on different trips of the inner loop.
TEST(Hazard, AParamThatAnInnerLoopPassesOutIsBlended) {
  const ir::Module module = ir::parse(R"(
    !words = runtime_array u32 stride=4 layout
    !Data = struct layout block {
      values: !words
    }
    @data = buffer !Data
    module workgroup=(64 1 1)
    function @main() {
      %l:i32 = local_index
      %data:ref = variable[@data]
      %values:ref = member[!Data values] %data
      %own:ref = element[!words] %values, %l
      %limit:i32 = load %own
      %total:i32 = loop ^outer (%sum:i32 = 0) {
        %done:bool = uge %sum, 20
        if %done {
          exit ^outer %sum
        }
        loop ^inner (%k:i32 = 1) {
          %reached:bool = uge %k, %limit
          if %reached {
            %more:i32 = iadd %sum, %k
            repeat ^outer %more
          }
          %next:i32 = iadd %k, 1
          repeat ^inner %next
        }
        unreachable
      }
      store %own, %total
    })");
  const auto limit = [](u32 l) { return 1 + l % 7; };
  EXPECT_EQ(agreed_words(module, {.buffers = {words_of(64, limit)}}),
            words_of(64, [&](u32 l) { return (20 + limit(l) - 1) / limit(l) * limit(l); }));
}

TEST(Hazard, ALoadDoesNotJoinItsNeighbourAcrossAMaskedStore) {
  // Under robust access the store has a mask of its own. Under the `if` it has the gang's.
  for (const char* store : {"v[2 * l + p] = 7;", "if (x != q) v[2 * l + p] = 7;"}) {
    const ir::Module module =
        shader_of_64("", fmt::format("uint x = v[2 * l]; {} v[128 + l] = x + v[2 * l + 1];", store));
    const Words out = agreed_words(
        module, {.buffers = {Words(192, 1)}, .push = Words{1, 0}, .options = {.robust = true, .verify = true}});
    EXPECT_EQ(Words(out.begin() + 128, out.end()), Words(64, 8)) << store;
  }
}

TEST(Hazard, ASubgroupCanWaitForAnEarlierOne) {
  constexpr std::string_view kLocks = "layout(binding = 1) coherent buffer L { uint lock, turn; }; shared uint held;";
  constexpr std::string_view kBodies[] = {
      "if (subgroupElect()) { while (atomicCompSwap(lock, 0, 1) != 0) {} atomicAdd(v[0], 1); atomicExchange(lock, 0); "
      "}",
      "if (gl_SubgroupInvocationID == 0) { while (turn != gl_SubgroupID) {} atomicAdd(v[0], 1); atomicAdd(turn, 1); }",
      "held = 0; barrier(); bool mine = false; if (l % gl_SubgroupSize == 0) {"
      "  while (!mine) mine = atomicExchange(held, 1) == 0; atomicAdd(v[0], 1); atomicExchange(held, 0); }"};
  for (const std::string_view body : kBodies) {
    const ir::Module module = shader_of_64(kLocks, body);
    for (const u32 size : {4, 8, 32}) {
      const test::Dispatch dispatch{.buffers = {Words(1), Words(2)},
                                    .options = {.subgroup_size = size, .verify = true}};
      EXPECT_EQ(agreed_words(module, dispatch)[0], 64 / size) << body;
    }
  }
}

// Scratch memory ends at unmapped pages, and `kept` crosses the barrier in it.
TEST(Hazard, AStrayIndexStaysInItsVariableEvenIfTrusted) {
  const ir::Module module = shader_of_64("shared uint s[64]; const uint table[5] = uint[](2, 3, 5, 7, 11);", R"(
    uint kept = v[l], own[40];
    for (uint k = 0; k < 40; ++k) own[k] = k;
    s[l] = l;
    barrier();
    s[p + l * q] = 99;
    own[p + l * q] = table[p + l * q] + s[p];
    barrier();
    v[l] = kept + s[l] + own[kept];)");
  for (const Words& push : {Words{64, 1}, Words{0x1000000, 0}, Words{~0xffffU, 3}, Words{200, 0x10001}}) {
    const test::Dispatch dispatch{.buffers = {Words(64, 5)},
                                  .push = push,
                                  .options = {.robust = true, .trusts_inner_indices = true, .verify = true}};
    EXPECT_EQ(agreed_words(module, dispatch), words_of(64, [](u32 l) { return 10 + l; }));
  }
}

TEST(Hazard, AMovedPointerStaysInItsVariable) {
  for (const char* storage : {"shared", "private"}) {
    const ir::Module module = ir::parse(fmt::format(R"(
      !words = runtime_array u32 stride=4 layout
      !Data = struct layout block {{
        values: !words
      }}
      !tile = array u32 length=64
      @data = buffer !Data
      @tile = {} !tile zeroed
      module workgroup=(64 1 1)
      function @main() {{
        %l:i32 = local_index
        %data:ref = variable[@data]
        %values:ref = member[!Data values] %data
        %own:ref = element[!words] %values, %l
        %count:i32 = load %own
        %tile:ref = variable[@tile]
        %start:ref = element[!tile] %tile, %l
        %moved:ref = neighbour[u32] %start, %count
        store %moved, 9
        %found:i32 = load %moved
        store %own, %found
      }})",
                                                    storage));
    const Words counts = words_of(64, [](u32 l) {
      return l % 2 == 0 ? 1 : l % 4 == 1 ? 64 - l : 0x100000 - l * 0x10000;
    });
    EXPECT_EQ(agreed_words(module, {.buffers = {counts}, .options = {.robust = true, .verify = true}}),
              words_of(64, [](u32 l) { return l % 2 == 0 ? 9 : 0; }))
        << storage;
  }
}

TEST(Hazard, TheLastLanesOfAWalkKeepTheirOwnState) {
  // A few lanes start far from the end of one list.
  const auto start = [](u32 l) { return l % 23 == 5 ? 100 + 3 * l : l % 4; };
  Words links(400);
  std::iota(links.begin() + 1, links.end(), 0);
  const ir::Module module = shader_of_64("layout(binding = 1) readonly buffer L { uint links[]; };", R"(
    uint sum = 0, counts[6] = uint[](0, 0, 0, 0, 0, 0);
    for (uint node = v[l]; node != 0; node = links[node]) { sum += node + l; ++counts[node % 6]; }
    v[l] = sum + counts[p];)");
  const auto expected = [&](u32 l) { return start(l) * (start(l) + 1) / 2 + start(l) * l + start(l) / 6; };
  EXPECT_EQ(agreed_words(module, {.buffers = {words_of(64, start), links}, .push = Words{0, 0}}),
            words_of(64, expected));
}

TEST(Hazard, CarriesSurviveBeingWidened) {
  constexpr std::string_view kSteps[] = {
      "sum = uaddCarry(uaddCarry(low, x, c1), y, c2); top = high + c1 + c2;",
      "sum = uaddCarry(y, uaddCarry(x, low, c1), c2); top = (c2 + c1) + high;",
      "sum = low + x; high += uint(sum < x); sum += y; top = high + (sum < y ? 1 : 0);",
      // The first carry is not of the product's low half.
      "sum = uaddCarry(uaddCarry(x, y, c1), low, c2); top = high + c1 + c2;"};
  constexpr u32 kEdges[] = {0, 1, 0x80000000, 0xfffffffe, 0xffffffff, 0x12345678, 0xffff};
  const Words in = words_of(256, [&](u32 i) { return kEdges[(i + i / 64 * (i % 64 / 7)) % std::size(kEdges)]; });
  Words expected = in;
  for (u32 l = 0; l < 64; ++l) {
    for (u32 round = 0; round < 2; ++round) {
      const u64 whole = u64{in[l]} * in[64 + l] + expected[128 + l] + expected[192 + l];
      expected[128 + l] = static_cast<u32>(whole);
      expected[192 + l] = static_cast<u32>(whole >> 32);
    }
  }
  for (const std::string_view step : kSteps) {
    const ir::Module module = shader_of_64("", fmt::format(R"(
      uint x = v[128 + l], y = v[192 + l], low, high, sum, top, c1, c2;
      for (uint k = 0; k < 2; ++k) {{ umulExtended(v[l], v[64 + l], high, low); {} x = sum; y = top; }}
      v[128 + l] = x; v[192 + l] = y;)",
                                                           step));
    EXPECT_EQ(agreed_words(module, {.buffers = {in}}), expected) << step;
  }
}

// The buffer ends at an unmapped page. The barriers take the view's address through each way of cutting a workgroup.
TEST(Hazard, AShortUniformBufferReadsAsZerosPastItsEnd) {
  for (const char* wait : {"", "barrier();", "if (v[l] == 0) barrier();"}) {
    const ir::Module module = shader_of_64(
        "layout(binding = 1) uniform U { uvec4 a, b[2]; };",
        fmt::format("uint x = a.x + a.w; {} v[l] = x + b[0].y + b[l & 1].x; if (p != 0) v[l] += b[1].w;", wait));
    for (const u32 count : {0, 1, 5, 6, 11, 12}) {
      const auto word = [&](u32 i) { return i < count ? 1U << i : 0; };
      const test::Dispatch dispatch{.buffers = {Words(64), words_of(count, word)},
                                    .push = Words{1, 0},
                                    .options = {.robust = true, .verify = true}};
      EXPECT_EQ(agreed_words(module, dispatch),
                words_of(64, [&](u32 l) { return word(0) + word(3) + word(5) + word(4 + l % 2 * 4) + word(11); }))
          << count << " words " << wait;
    }
  }
}

TEST(Hazard, AGuardedTableLookUpStaysBehindItsGuard) {
  const ir::Module module = shader_of_64("const uint table[8] = uint[](2, 3, 5, 7, 11, 13, 17, 19);",
                                         "for (uint k = 0; k < q; ++k) v[l] += p < 8 ? table[p] : k;");
  EXPECT_EQ(agreed_words(module, {.buffers = {Words(64)}, .push = Words{4, 3}}), Words(64, 33));
  EXPECT_EQ(agreed_words(module, {.buffers = {Words(64)}, .push = Words{0x1f000000, 3}}), Words(64, 3));
}

// This is how a texel is fetched: from memory that nothing writes, at an offset that only its mask makes safe.
TEST(Hazard, AUniformMaskedLoadIsNotLiftedOutOfItsMask) {
  for (const char* offset : {"%far", "0x7f000000"}) {
    const ir::Module module = ir::parse(fmt::format(R"(
      !words = runtime_array u32 stride=4 layout
      !Data = struct layout block {{
        values: !words
      }}
      @data = buffer !Data
      module workgroup=(64 1 1)
      function @main() {{
        %l:i32 = local_index
        %launch:i64 = launch_base
        %groups:i32 = group_count[0]
        %inside:bool = ult 1, %groups
        %far:i32 = imul %groups, 0x7f000000
        %texel:i32 = load_at[space=constant] %launch, {}, %inside invariant
        %data:ref = variable[@data]
        %values:ref = member[!Data values] %data
        %own:ref = element[!words] %values, %l
        store %own, %texel
      }})",
                                                    offset));
    EXPECT_EQ(agreed_words(module, {.buffers = {Words(64, 1)}}), Words(64)) << offset;
  }
}

}  // namespace
}  // namespace weft::simd
