// The allocation checker must catch each kind of fault that an allocator can make.
#include <gtest/gtest.h>

#include "opt/pipeline.h"
#include "simd/passes.h"
#include "support/run.h"
#include "weft/error.h"
#include "x86/stages.h"

namespace weft::x86 {
namespace {

// Forty sums in a loop that swaps them about: spills, reloads and cycles of moves.
const MachineCode& crowded_code() {
  static const MachineCode code = [] {
    ir::Module module = test::from_glsl(R"(
      layout(local_size_x = 8) in;
      layout(binding = 0) buffer B { uint n; float v[]; };
      void main() {
        uint i = gl_GlobalInvocationID.x;
        float sums[40];
        for (int k = 0; k < 40; ++k) sums[k] = v[i + 8 * k];
        for (uint trip = 0; trip < n; ++trip) {
          float first = sums[0];
          for (int k = 0; k < 39; ++k) sums[k] = k % 3 == 0 ? sums[k + 1] : sums[k] * sums[k + 1];
          sums[39] = first;
        }
        for (int k = 0; k < 40; ++k) v[i + 8 * k] = sums[k];
      })");
    opt::prepare_for_cpu(module, {});
    simd::make_vector_code(module, {.lanes = kLanes, .registers = 16, .lacks = missing_ops()}, {});
    MachineCode made = select_instructions(module.main());
    tidy(made);
    allocate_registers(made);
    return made;
  }();
  return code;
}

// Plants the fault in each instruction that it applies to, one at a time. Returns (planted, caught).
template <class Plant>
std::pair<u32, u32> plant_everywhere(Plant plant) {
  u32 planted = 0, caught = 0;
  for (const BlockId block : crowded_code().blocks.ids()) {
    for (size_t at = 0; at < crowded_code().blocks[block].instrs.size(); ++at) {
      MachineCode code = crowded_code();
      if (!plant(code, code.blocks[block].instrs[at])) continue;
      ++planted;
      try {
        check_allocation(code);
      } catch (const Error&) {
        ++caught;
      }
    }
  }
  return {planted, caught};
}

Place another_vector(Place place) { return kFirstVector + (place + 1) % 16; }

TEST(Allocation, PassesItsChecker) {
  EXPECT_GT(crowded_code().frame_bytes, 24 * kVectorBytes);
  EXPECT_NO_THROW(check_allocation(crowded_code()));
}

TEST(Allocation, AWrongSourceRegisterIsCaught) {
  const auto [planted, caught] = plant_everywhere([](MachineCode&, Instr& instr) {
    if (instr.mnemonic != Mnemonic::vmulps) return false;
    instr.uses[0].place = another_vector(instr.uses[0].place);
    return true;
  });
  EXPECT_GT(planted, 20U);
  EXPECT_EQ(caught, planted);
}

TEST(Allocation, AWrongResultRegisterIsCaught) {
  const auto [planted, caught] = plant_everywhere([](MachineCode&, Instr& instr) {
    if (instr.mnemonic != Mnemonic::vmulps) return false;
    instr.result.place = another_vector(instr.result.place);
    return true;
  });
  EXPECT_GT(planted, 20U);
  EXPECT_EQ(caught, planted);
}

TEST(Allocation, ALostSpillIsCaught) {
  const auto [planted, caught] = plant_everywhere([](MachineCode&, Instr& instr) {
    if (instr.mnemonic != Mnemonic::move || instr.result.place != kHome) return false;
    instr.result = instr.uses[0];
    return true;
  });
  EXPECT_GT(planted, 20U);
  EXPECT_EQ(caught, planted);
}

TEST(Allocation, ASharedSlotIsCaught) {
  MachineCode code = crowded_code();
  for (RegInfo& reg : code.regs)
    if (!reg.is_constant && reg.home > static_cast<i32>(kEncoderFrameBytes)) reg.home = kEncoderFrameBytes;
  EXPECT_THROW(check_allocation(code), Error);
}

}  // namespace
}  // namespace weft::x86
