// Allocation for CPUs that are not x86, judged by the checker; and the checker, judged by planted faults.
#include <gtest/gtest.h>

#include <random>

#include "codegen/passes.h"
#include "ir/routine.h"
#include "toy.h"
#include "weft/error.h"

namespace weft::codegen {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

// Nested branches, loops with early exits, and calls, which shuffle a crowd of live values.
class CrowdedProgram {
 public:
  CrowdedProgram(u32 seed, u32 crowd) : random_(seed), b_(std::array{Type::I64}) {
    b_.folds = false;
    for (u32 i = 0; i < crowd; ++i)
      live_.push_back(b_.emit(Op::LoadAt, type_of(i), {pointer(), b_.word(0), b_.boolean(true)}));
    statements(0);
    for (const Value value : live_) b_.emit(Op::StoreAt, Type::Void, {pointer(), b_.word(0), b_.boolean(true), value});
  }
  ir::Function finish() { return b_.finish(); }

 private:
  static Type type_of(u32 i) { return i % 2 == 0 ? Type::I32 : Type::F32; }
  Value pointer() const { return b_.function().params()[0]; }
  u32 below(size_t limit) { return random_() % limit; }
  u32 like(u32 i) { return below(live_.size() / 2) * 2 + i % 2; }
  Value condition() { return b_.alu(Op::Ilt, {live_[like(0)], live_[like(0)]}); }

  void statements(u32 depth) {
    for (u32 count = 2 + below(depth == 0 ? 20 : 6); count > 0; --count) {
      const u32 i = below(live_.size()), kind = below(depth < 3 ? 10 : 7);
      if (kind == 0) {
        live_[i] =
            call_routine(b_, Op::CallPure, {}, pointer(), b_.boolean(true), {live_[i]}, std::array{type_of(i)})[0];
      } else if (kind < 3) {
        std::swap(live_[i], live_[like(i)]);
      } else if (kind < 7) {
        live_[i] = arithmetic(i, kind);
      } else {
        kind == 7 ? loop(depth + 1) : branch(depth + 1);
      }
    }
  }

  Value arithmetic(u32 i, u32 kind) {
    const Value x = live_[like(i)], y = live_[like(i)];
    if (type_of(i) == Type::I32) return b_.alu(kind % 2 == 0 ? Op::Iadd : Op::Isub, {x, y});
    return b_.alu(kind == 3 ? Op::Fdiv : Op::Fmul, {x, kind == 4 ? b_.real(Type::F32, below(4)) : y});
  }

  void branch(u32 depth) {
    const std::vector<Value> before = live_;
    const Value construct = b_.begin_if(condition());
    if (below(4) == 0) b_.emit(Op::Cold, Type::Void);
    statements(depth);
    b_.exit(construct, std::exchange(live_, before));
    b_.begin_else();
    if (below(2) == 0) statements(depth);
    b_.exit(construct, live_);
    live_ = b_.end().to_vector();
  }

  // Only the first few values are params. The others are invariant, or change within a trip.
  void loop(u32 depth) {
    const u32 carried = 1 + below(live_.size());
    const std::vector<Value> before = live_;
    const Value construct = b_.begin_loop(std::span(before).first(carried));
    for (u32 i = 0; i < carried; ++i) live_[i] = b_.function().params(construct)[i];
    for (u32 exits = 1 + below(2); exits > 0; --exits) {
      b_.exit_if(condition(), construct, std::span(live_).first(carried));
      statements(depth);
    }
    b_.repeat(construct, std::span(live_).first(carried));
    live_ = before;
    const ir::ValueRange results = b_.end();
    for (u32 i = 0; i < carried; ++i) live_[i] = results[i];
  }

  std::mt19937 random_;
  ir::Builder b_;
  std::vector<Value> live_;
};

MachineCode allocated(const Toy& cpu, u32 seed, u32 crowd) {
  MachineCode code = cpu.select(CrowdedProgram(seed, crowd).finish());
  allocate_registers(code);
  return code;
}

RegisterSet registers_written(const MachineCode& code) {
  RegisterSet written = 0;
  for (const Block& block : code.blocks)
    for (const Instr& instr : block.instrs) written |= set_of(instr.result.location);
  return written;
}

constexpr Toy::Shape kLikeAarch64{32, 32, 10, 8};

TEST(Allocation, PassesItsCheckerOnAnyRegisterFile) {
  for (const Toy::Shape shape :
       {Toy::Shape{3, 3}, {4, 3, 1, 0, true}, {8, 20, 3, 3}, {40, 5, 0, 5, true}, kLikeAarch64}) {
    const Toy cpu(shape);
    for (u32 seed = 0; seed < 16; ++seed)
      EXPECT_NO_THROW(check_allocation(allocated(cpu, seed, seed % 4 == 0 ? 80 : 4 + 2 * seed))) << "seed " << seed;
  }
}

TEST(Allocation, UsesAllOfSixtyFourRegistersAndSpillsOnlyPastThem) {
  const Toy cpu(kLikeAarch64);
  EXPECT_EQ(registers_written(allocated(cpu, 1, 80)) | set_of(0) | set_of(31), ~RegisterSet{0});
  const Toy preserving({32, 32, 31, 32});
  const MachineCode roomy = allocated(preserving, 1, 12);
  EXPECT_EQ(roomy.frame.bytes, roomy.frame.spill_slots);
}

class PlantedFault : public testing::Test {
 protected:
  // Plants the fault in each instruction that it applies to, one at a time.
  template <class Plant>
  void expect_all_caught(Plant plant) const {
    u32 planted = 0;
    for (const BlockId block : code_.blocks.ids()) {
      for (size_t at = 0; at < code_.blocks[block].instrs.size() && planted < 12; ++at) {
        MachineCode code = code_;
        if (!plant(code, code.blocks[block].instrs[at])) continue;
        ++planted;
        EXPECT_THROW(check_allocation(code), Error) << print_instruction(code, code.blocks[block].instrs[at]);
      }
    }
    EXPECT_GT(planted, 3U);
  }

  static bool is(const MachineCode& code, const Instr& instr, Op op) { return code.info(instr).name == name_of(op); }
  static Location another_vector(Location location) { return 4 + (location + 1) % 4; }

  const Toy cpu_{{4, 4, 1, 1}};
  const MachineCode code_ = allocated(cpu_, 2, 12);
};

TEST_F(PlantedFault, AWrongSourceRegisterIsCaught) {
  expect_all_caught([](MachineCode& code, Instr& instr) {
    if (!is(code, instr, Op::Fmul)) return false;
    instr.uses.front().location = another_vector(instr.uses.front().location);
    return true;
  });
}

TEST_F(PlantedFault, AWrongResultRegisterIsCaught) {
  expect_all_caught([](MachineCode& code, Instr& instr) {
    if (!is(code, instr, Op::Fmul)) return false;
    instr.result.location = another_vector(instr.result.location);
    return true;
  });
}

TEST_F(PlantedFault, ALostSpillIsCaught) {
  expect_all_caught([](MachineCode&, Instr& instr) {
    if (instr.opcode != kMove || !instr.result.is_in_memory() || instr.result.reg != instr.uses.front().reg)
      return false;
    instr.result = instr.uses.front();
    return true;
  });
}

TEST_F(PlantedFault, ASharedSlotIsCaught) {
  MachineCode code = code_;
  for (RegInfo& reg : code.regs)
    if (!reg.is_constant && reg.slot >= 0) reg.slot = static_cast<i32>(code.frame.spill_slots);
  EXPECT_THROW(check_allocation(code), Error);
}

TEST_F(PlantedFault, TrustInARegisterThatACallClobbersIsCaught) {
  EXPECT_NO_THROW(check_allocation(code_));
  Architecture forgetful = *code_.architecture;
  forgetful.registers.preserved = 0;
  MachineCode code = code_;
  code.architecture = &forgetful;
  EXPECT_THROW(check_allocation(code), Error);
}

}  // namespace
}  // namespace weft::codegen
