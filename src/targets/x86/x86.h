// x86-64 with AVX2, FMA, F16C and BMI; and with AVX-512.
#pragma once

#include "codegen/passes.h"
#include "targets/cpu.h"

namespace weft::x86 {

targets::Cpu describe_avx2();
targets::Cpu describe_avx512();

/// Makes each value in every form that might be useful, and leaves codegen::drop_unused() to drop the rest.
codegen::MachineCode select_instructions(const codegen::Architecture& architecture, const ir::Function& function);
/// Moves loads down to their users, or into them.
void sink_loads(codegen::MachineCode& code, const codegen::UseCounts& counts);

targets::Image encode(const codegen::MachineCode& code, std::span<const codegen::BlockId> order,
                      std::span<const u8> constant_data, targets::Caller caller);

std::string list_instruction(const codegen::MachineCode& code, const codegen::Instr& instr);
std::string list_code(const codegen::MachineCode& code, std::span<const codegen::BlockId> order);

}  // namespace weft::x86
