#include "compiler/compile.h"

#include <cstdint>

#include "codegen/arena.h"
#include "codegen/passes.h"
#include "compiler/native.h"
#include "compiler/passes.h"
#include "compiler/perf_map.h"

namespace weft::compiler {
namespace {

Statistics count_instructions(const codegen::MachineCode& code, std::span<const codegen::BlockId> order) {
  Statistics statistics;
  for (const codegen::BlockId id : order) {
    for (const codegen::Instr& instr : code.blocks[id].instrs) {
      ++statistics.instructions;
      statistics.spills += instr.result.is_in_memory();
      for (const codegen::Operand& use : instr.uses)
        statistics.reloads += use.is_in_memory() && !code.regs[use.reg].is_constant;
    }
  }
  return statistics;
}

const targets::Cpu& native_cpu_for(const ir::Module& module, opt::VectorWidth width) {
  const targets::Cpu* const wide = wide_native_cpu();
  // Routines are compiled for narrow vectors.
  const auto calls = [](const ir::Inst& inst) { return calls_routine(inst.op); };
  if (wide == nullptr || width == opt::VectorWidth::Narrow || module.main().contains(calls)) return native_cpu();
  return width == opt::VectorWidth::Wide || simd::fills_vectors(module, wide->vectors) ? *wide : native_cpu();
}

/// With no `foreign` CPU, it is for this one.
Code run_all_passes(const targets::Cpu* foreign, targets::Caller caller, ir::Module& module,
                    const opt::Options& options, bool wants_listing) {
  Compilation compilation{module, options, nullptr, nullptr, caller};
  run_passes(kScalar, compilation);
  const targets::Cpu& cpu = foreign != nullptr ? *foreign : native_cpu_for(module, options.vector_width);
  simd::GangPlan gangs{cpu.vectors, options};
  compilation.gangs = &gangs;
  compilation.cpu = &cpu;
  run_passes(kVector | kMachine, compilation);
  Code& code = compilation.code;
  code.scratch_bytes = module.scratch_bytes;
  code.groups_at_once = gangs.packed_groups;
  if (wants_listing) code.listing = cpu.list(compilation.machine, compilation.order);
  return std::move(code);
}

}  // namespace

void select_instructions(Compilation& compilation) {
  compilation.machine = compilation.cpu->select(compilation.module.main());
}

void allocate_registers(Compilation& compilation) {
  codegen::allocate_registers(compilation.machine);
  if (compilation.options.verify) check_allocation(compilation.machine);
}

void encode(Compilation& compilation) {
  compilation.order = lay_out(compilation.machine);
  const targets::Image image = compilation.cpu->encode(compilation.machine, compilation.order,
                                                       compilation.module.constant_data, compilation.caller);
  Code& code = compilation.code;
  code.statistics = count_instructions(compilation.machine, compilation.order);
  code.statistics.code_bytes = image.size - image.entry;
  if (compilation.cpu != &native_cpu() && compilation.cpu != wide_native_cpu()) return;
  const std::shared_ptr<const u8> placed = codegen::place_code({image.bytes.get(), image.size});
  code.memory = placed;
  code.entry = reinterpret_cast<Entry>(reinterpret_cast<std::uintptr_t>(placed.get()) + image.entry);
  name_for_perf(placed.get() + image.entry, code.statistics.code_bytes, compilation.module.main().name);
}

Code compile(ir::Module module, const opt::Options& options, bool wants_listing) {
  return run_all_passes(nullptr, targets::Caller::Host, module, options, wants_listing);
}

Code compile_callee(ir::Module module, const opt::Options& options, bool wants_listing) {
  return run_all_passes(nullptr, targets::Caller::CompiledCode, module, options, wants_listing);
}

Code compile_for(std::string_view target, ir::Module module, const opt::Options& options, bool wants_listing) {
  if (target == "native") return compile(std::move(module), options, wants_listing);
  const targets::Cpu cpu = foreign_cpu(target);
  return run_all_passes(&cpu, targets::Caller::Host, module, options, wants_listing);
}

}  // namespace weft::compiler
