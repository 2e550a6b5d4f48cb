#include "twins.h"

namespace weft::test {
namespace {

void expect_uninitialised(std::string_view expected, std::string_view twins) {
  expect_fault(check::Kind::Uninitialised, expected, twins);
}
void expect_undefined(std::string_view expected, std::string_view body) {
  expect_fault(check::Kind::UndefinedResult, expected, std::string("void main() {").append(body) + "}");
}

TEST(Uninitialised, SharedMemory) {
  expect_uninitialised(
      "`tile[12]` was never written, and reaches a store (8 times)\n"
      "  test.comp:5: read by invocation (3, 0, 0) of workgroup (0, 0, 0)\n"
      "    uint twice = 2 * tile[(me + 9) % 16];\n"
      "  test.comp:6: used by invocation (3, 0, 0) of workgroup (0, 0, 0)\n",
      R"(shared uint tile[16];
    void main() {
      if (me < <<<12|||16>>>) tile[me] = id;
      barrier();
      uint twice = 2 * tile[(me + 9) % 16];
      spare[id] = twice;
    })");
  expect_uninitialised("of workgroup (1, 0, 0)",
                       "shared uint one; void main() { if (<<<id|||me>>> == 0) one = 1; barrier(); spare[id] = one; }");
  expect_uninitialised("`count`",
                       "shared uint count; void main() { <<<|||if (me == 0) count = 0;>>> barrier(); atomicAdd(count, "
                       "1); barrier(); spare[id] = count; }");
}

TEST(Uninitialised, PrivateMemory) {
  expect_uninitialised("`sum` was never written",
                       "void main() { float sum <<<|||= 0>>>; for (uint i = 0; i < 3; ++i) sum += exp(data[i]); "
                       "spare[id] = uint(sum); }");
  expect_uninitialised("`own[2]` was never written, and reaches an address",
                       "void main() { uint own[3]; own[0] = 1; own[<<<1|||2>>>] = 2; spare[id] = data[own[me & 2]]; }");
  expect_uninitialised(
      "`is_set` was never written, and reaches a branch",
      "bool is_set; void main() { if (me > <<<0|||0 || true>>>) is_set = true; if (is_set) spare[id] = 1; }");
  expect_uninitialised("`expected` was never written, and reaches a compare-and-swap",
                       "void main() { uint expected <<<|||= 0>>>; atomicCompSwap(spare[id], expected, 1); }");
  expect_uninitialised("`pair.y`",
                       "void main() { uvec2 pair; pair.x = 1; spare[id] = subgroupAdd(pair.<<<y|||x>>>); }");
  expect_uninitialised(
      "",
      "void give(out uint x) { <<<if (me > 0)|||>>> x = 1; } void main() { uint got; give(got); spare[id] = got; }");
  expect_uninitialised("`own[0]`",
                       "uint f(bool sets) { uint own[2]; if (sets) own[me & 1] = 1; return own[me & 1]; } void main() "
                       "{ spare[id] = f(true) + f(<<<false|||true>>>); }");
}

TEST(Uninitialised, WhatIsCopiedOrThrownAwayIsNoFault) {
  expect_clean(R"(
    struct Pair { uint used, unused; };
    shared Pair pairs[16];
    shared float floats[16];
    void main() {
      Pair pair;
      pair.used = id;
      pairs[me] = pair;
      if (me < 4) floats[me] = 1;
      barrier();
      uint junk = pairs[15 - me].unused, packed;
      for (int i = 0; i < 4; ++i) packed = bitfieldInsert(packed, id, 8 * i, 8);
      bool is_junk = junk > 3, never = id > 99;
      spare[id] = pairs[me ^ 1].used + packed + (junk & 0) + (junk << 16 & 0xffff) + junk * data[0] + uint(never && is_junk);
      spare[id] += uint(mix(0.0, sin(floats[me]), me < 4)) + uint(unpackHalf2x16(packHalf2x16(vec2(1, floats[15]))).x);
      spare[id] += subgroupBroadcastFirst(me % 8 == 0 ? id : junk) + subgroupExclusiveAdd(me % 8 < 7 ? 1 : junk);
    })");
}

TEST(UndefinedResults, Division) {
  expect_undefined("a division by zero reaches a store (1 time)", "spare[id] = 7 / (data[id] <<<|||+ 1>>>);");
  expect_undefined("a division by zero reaches a branch",
                   "if (7 % <<<data[id]|||max(data[id], 1)>>> == 1) spare[id] = 1;");
  expect_undefined("least integer", "spare[id] = int(id << 31) / <<<-1|||-2>>>;");
}

TEST(UndefinedResults, ShiftsAndFields) {
  expect_undefined("a shift of 32 bits by 32 reaches a store",
                   "spare[id] = id << me | id >> <<<32 - me|||(32 - me & 31)>>>;");
  expect_undefined("a shift of 64 bits by 64", "spare[id] = uint(1ul << id + <<<33|||32>>>);");
  expect_undefined("a field that ends at bit 33 of 32", "spare[id] = bitfieldExtract(id, int(id), <<<2|||1>>>);");
}

TEST(UndefinedResults, Lanes) {
  expect_undefined("a value from inactive lane 1", "if (me % 2 == 0) spare[id] = subgroupShuffleXor(id, <<<1|||2>>>);");
  expect_undefined("lane 8 of a subgroup of 8",
                   "uint next = subgroupShuffleDown(id, 1); <<<|||if (me % 8 < 7)>>> spare[id] = next;");
  expect_undefined("inactive lane 0", "if (me % 8 > 0) spare[id] = subgroupBroadcast(id, <<<0|||1>>>);");
}

TEST(UndefinedResults, OneThatIsNotUsedIsNoFault) {
  expect_clean(R"(void main() {
    uint quotient = 100 / id, mask = (1u << id + 1) - 1, sum = id;
    for (uint step = 1; step < 8; step *= 2) { uint below = subgroupShuffleUp(sum, step); sum += me % 8 >= step ? below : 0; }
    spare[id] = (id == 0 ? 0 : quotient) + mix(mask, ~0u, id == 31) + sum + uint(ldexp(1.0, int(id) - 300) + tan(1e30 * id));
  })");
}

}  // namespace
}  // namespace weft::test
