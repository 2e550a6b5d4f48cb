#include <gtest/gtest.h>

#include <string>

#include "codegen/passes.h"

namespace weft::codegen {
namespace {

enum : Opcode { kDivide = 1, kLoad, kStore, kCompare, kChoose, kCall };
constexpr OpcodeInfo kOpcodes[] = {{"move"},
                                   {.name = "divide", .latency = 12},
                                   {.name = "load", .latency = 1},
                                   {"store", kHasEffect},
                                   {"compare", kSetsFlags},
                                   {"choose"},
                                   {"call", kHasEffect | kClobbersAsCall}};
constexpr Architecture kCpu{{}, kOpcodes};

/// One block, of chains in which each instruction reads the one before it.
class Chains {
 public:
  Chains() : instrs_(code_.blocks[code_.blocks.add({})].instrs) {}

  Chains& start(Opcode opcode, char letter) {
    last_ = {};
    return go_on(opcode, letter);
  }
  Chains& go_on(Opcode opcode, char letter, u32 count = 1) {
    for (u32 i = 0; i < count; ++i) {
      Instr& instr = instrs_.emplace_back(Instr{.opcode = opcode, .imm = letter});
      if (opcode == kLoad) instr.memory_source = 0;
      instr.uses[0] = last_;
      instr.result = last_ = code_.regs.add({Bank::Vector});
    }
    return *this;
  }

  void reread(size_t user, size_t source) { instrs_[user].uses[0] = instrs_[source].result; }

  /// The instructions' letters.
  std::string scheduled() {
    fill_stalls(code_, UseCounts(code_.regs.size(), 1));
    std::string order;
    for (const Instr& instr : instrs_) order += static_cast<char>(instr.imm);
    return order;
  }

 private:
  MachineCode code_{&kCpu};
  std::vector<Instr>& instrs_;
  Reg last_;
};

TEST(FillStalls, RunsAnotherChainInTheWaitsOfTheFirst) {
  EXPECT_EQ(Chains().go_on(kDivide, 'a', 60).start(kLoad, 'l').go_on(kDivide, 'b', 3).scheduled().substr(0, 9),
            "albaababa");
  EXPECT_EQ(Chains().go_on(kDivide, 'a', 3).start(kDivide, 'b').scheduled(), "aaab") << "in a short block";
}

TEST(FillStalls, MovesNoLoadPastAStoreAndNothingPastACall) {
  const std::string order =
      Chains().go_on(kDivide, 'a', 60).go_on(kStore, 's').start(kLoad, 'l').start(kDivide, 'b').scheduled();
  EXPECT_TRUE(order.starts_with("aba") && order.ends_with("asl")) << order;
  EXPECT_TRUE(Chains().go_on(kDivide, 'a', 60).go_on(kCall, 'c').start(kDivide, 'b').scheduled().ends_with("acb"));
}

TEST(FillStalls, KeepsFewValuesEarly) {
  Chains chains;
  chains.go_on(kDivide, 'a', 60);
  for (u32 i = 0; i < 20; ++i) chains.start(kDivide, 'b');
  EXPECT_TRUE(chains.scheduled().ends_with("a" + std::string(12, 'b')));
}

TEST(FillStalls, PutsNothingBetweenATestAndItsUser) {
  Chains chains;
  chains.go_on(kDivide, 'a').start(kCompare, 't').go_on(kChoose, 'c');
  chains.reread(2, 0);
  EXPECT_TRUE(chains.start(kDivide, 'b').go_on(kDivide, 'b', 60).scheduled().starts_with("atc"));
}

}  // namespace
}  // namespace weft::codegen
