#include "twins.h"

namespace weft::test {
namespace {

check::Report expect_race(std::string_view expected, std::string_view twins, const Dispatch& dispatch = {}) {
  return expect_fault(check::Kind::DataRace, expected, twins, dispatch);
}

TEST(Races, AReadAfterAWriteNeedsABarrier) {
  const check::Report report = expect_race("", R"(shared uint tile[16];
    void main() {
      tile[me] = id;
      <<<|||barrier();>>>
      spare[id] = tile[15 - me];
    })");
  EXPECT_EQ(to_text(report),
            "weft: data race: `tile[15]` is used by two invocations with no barrier between them (32 times)\n"
            "  test.comp:3: written by invocation (15, 0, 0) of workgroup (0, 0, 0)\n"
            "    tile[me] = id;\n"
            "  test.comp:5: read by invocation (0, 0, 0) of workgroup (0, 0, 0)\n"
            "    spare[id] = tile[15 - me];\n");
}

TEST(Races, SoDoesAWriteAfterARead) {
  expect_race("`tile[0]`", R"(shared uint tile[16];
    void main() {
      for (uint i = 0; i < 2; ++i) {
        tile[me] = i;
        barrier();
        spare[id] += tile[0];
        <<<|||barrier();>>>
      }
    })");
}

TEST(Races, AFenceIsNoBarrier) {
  expect_race(
      "`one`",
      "shared uint one; void main() { if (me == 3) one = 1; <<<memoryBarrierShared|||barrier>>>(); spare[id] = one; }");
}

TEST(Races, InBuffers) {
  expect_race("two invocations", "void main() { <<<|||if (me == 0)>>> spare[group] = me; }");
  expect_race("two workgroups", "void main() { barrier(); spare[<<<me|||id>>>] = id; barrier(); }");
  expect_race("of workgroup (1, 0, 0)", "void main() { if (me == 0) <<<spare[0] += 1|||atomicAdd(spare[0], 1)>>>; }");
  expect_race("`data[0]`",
              "void main() { uint next = data[id ^ 1]; <<<|||memoryBarrierBuffer(); barrier();>>> data[id] = next; }");
}

TEST(Races, BetweenTwoBindingsOfOneBuffer) {
  Dispatch dispatch{.buffers = {{}}};
  dispatch.adjust = [](abi::Launch&, std::span<abi::Descriptor> all) { all[2] = all[1]; };
  expect_race(
      "",
      "layout(binding = 2) readonly buffer Same { uint same[]; }; void main() { spare[id] = same[id <<<^ 1|||>>>]; }",
      dispatch);
}

TEST(Races, NeighbouringBytesDoNotRace) {
  expect_race("", R"(
    layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
    void main() { bytes[id] = uint8_t(1); data[id] = <<<spare[id / 4]|||uint(bytes[id])>>>; })");
}

TEST(Races, ASubgroupBarrierOrdersOnlyItsSubgroup) {
  const std::string start = "shared uint tile[16]; void main() { tile[me] = id; barrier(); tile[me] += 1;\n";
  expect_race("", start + "<<<|||subgroupBarrier();>>> spare[id] = tile[me ^ 1]; }");
  expect_race("", start + "subgroupBarrier(); spare[id] = tile[me ^ <<<8|||7>>>]; }");
  expect_race("",
              "shared uint one; void main() { if (me == 0) one = 1; barrier();\n spare[id] = "
              "one;\n<<<subgroupBarrier|||barrier>>>(); if (me == 0) one = 2; }");
}

TEST(Races, AtomicsRaceOnlyWithPlainAccesses) {
  expect_race("written atomically",
              "shared uint count; void main() { if (me == 0) count = 0; <<<|||barrier();>>> atomicAdd(count, 1); }");
  expect_race("read",
              "shared uint count; void main() { if (me == 0) count = 0; barrier(); atomicAdd(count, 1); "
              "<<<|||barrier();>>> spare[id] = count; }");
  expect_clean(
      "void main() { data[atomicAdd(spare[0], 1)] = id; atomicMax(spare[1], atomicLoad(spare[1], gl_ScopeDevice, 0, 0) "
      "+ 1); }");
}

TEST(Races, AFlagCarriesOnlyWhatAFenceReleased) {
  const auto message = [](std::string_view send) {
    return std::string("void main() { if (id == 0) {").append(send) +
           "}\n if (id == 16) { while (atomicOr(spare[0], 0) == 0) {} memoryBarrier(); data[0] = spare[1]; } }";
  };
  expect_race("`spare[1]`", message("spare[1] = 7; <<<|||memoryBarrierBuffer();>>> atomicExchange(spare[0], 1);"));
  expect_race("`spare[1]`",
              message("spare[1] = 7; <<<memoryBarrierShared|||memoryBarrier>>>(); atomicExchange(spare[0], 1);"));
  expect_race("`spare[1]`",
              message("spare[1] = 6; memoryBarrier(); atomicExchange(spare[0], 1); <<<spare[1] = 7;|||>>>"));
  expect_race("`spare[1]`", message("spare[1] = 7; atomicStore(spare[0], 1u, gl_ScopeDevice, <<<0, "
                                    "0|||gl_StorageSemanticsBuffer, gl_SemanticsRelease>>>);"));
}

TEST(Races, TheLastWorkgroupGathersTheOthersResults) {
  const auto gather = [](std::string_view sync) {
    return std::string("shared bool is_last; void main() { data[id] = id;\n").append(sync) + R"(
      if (me == 0) is_last = atomicAdd(spare[0], 1) == 1;
      barrier();
      if (is_last) spare[1 + me] = data[me]; })";
  };
  expect_race("two workgroups", gather("<<<|||memoryBarrierBuffer();>>> barrier();"));
  expect_race("two workgroups", gather("<<<|||barrier();>>> if (me == 0) memoryBarrierBuffer();"));
}

TEST(Races, ALockOrdersThoseThatHoldIt) {
  expect_race("`spare[1]`", R"(void main() {
    for (bool is_done = false; !is_done;) {
      if (atomicCompSwap(spare[0], 0, 1) != 0) continue;
      <<<|||memoryBarrier();>>> spare[1] += id; <<<|||memoryBarrier();>>>
      atomicExchange(spare[0], 0);
      is_done = true;
    } })");
}

TEST(Barriers, EveryInvocationMustReachOne) {
  const auto expect_divergent = [](std::string_view expected, std::string_view twins) {
    expect_fault(check::Kind::DivergentBarrier, expected, twins);
  };
  expect_divergent("only 5 of a workgroup's 16 invocations reach it (2 times)",
                   "void main() { if (<<<me|||group>>> < 5) barrier(); }");
  expect_divergent("missed, after a return, by invocation (14, 0, 0) of workgroup (1, 0, 0)",
                   "void main() { if (id >= <<<30|||16>>>) return; barrier(); }");
  expect_divergent("", "void main() { for (uint i = <<<me|||0>>>; i < 20; i += 16) barrier(); }");
  expect_divergent("", "void wait() { barrier(); } void main() { if (<<<me|||group>>> == 0) wait(); else wait(); }");
  expect_clean(
      "void main() { if (me < 8) subgroupBarrier(); for (uint i = 0; i < data[3]; ++i) { barrier(); if (me == i) "
      "continue; spare[id] += 1; } }");
}

}  // namespace
}  // namespace weft::test
