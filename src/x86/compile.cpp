#include "x86/compile.h"

#include <cpuid.h>

#include "opt/pass_runner.h"
#include "opt/pipeline.h"
#include "simd/passes.h"
#include "x86/stages.h"

namespace weft::x86 {
namespace {

Statistics count(const MachineCode& code, std::span<const BlockId> order) {
  Statistics statistics;
  for (const BlockId id : order) {
    for (const Instr& instr : code.blocks[id].instrs) {
      ++statistics.instructions;
      statistics.spills += instr.result.place == kHome;
      for (const Operand& use : instr.uses) statistics.reloads += use.place == kHome && !code.regs[use.reg].is_constant;
    }
  }
  return statistics;
}

}  // namespace

bool is_supported() {
  static const bool has_all = [] {
    u32 eax = 0, ebx = 0, ecx = 0, edx = 0;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
  }();
  return has_all;
}

Code compile(ir::Module module, const opt::Options& options, bool wants_listing) {
  opt::prepare_for_cpu(module, options);
  const simd::Target target{.lanes = kLanes, .registers = 16, .slack = kScratchSlack, .lacks = missing_ops()};
  Code code{.groups_at_once = simd::make_vector_code(module, target, options)};
  code.scratch_bytes = module.scratch_bytes;

  const opt::PassRunner stages(module, options);
  MachineCode machine;
  std::vector<BlockId> order;
  stages.time("instructions", [&] {
    machine = select_instructions(module.main());
    tidy(machine);
  });
  stages.time("registers", [&] { allocate_registers(machine); });
  if (options.verify) check_allocation(machine);
  stages.time("encode", [&] {
    order = lay_out(machine);
    const Image image = encode(machine, order, module.constant_data);
    code.pages = map_executable({image.bytes.get(), image.size});
    code.entry = reinterpret_cast<Entry>(reinterpret_cast<std::uintptr_t>(code.pages.get()) + image.entry);
    code.statistics = count(machine, order);
    code.statistics.code_bytes = image.size - image.entry;
  });
  if (wants_listing) code.listing = list_code(machine, order);
  return code;
}

}  // namespace weft::x86
