// The choice of target. This is the only place above `targets` that names a CPU.
#pragma once

#include "targets/cpu.h"

namespace weft::compiler {

/// The family of the CPU that this runs on, with the runtime's slack around scratch memory.
const targets::Cpu& native_cpu();
/// The same CPU with wider vectors, if it has any that are worth using.
const targets::Cpu* wide_native_cpu();
/// The same for a CPU whose code is only to be read.
targets::Cpu foreign_cpu(std::string_view name);

}  // namespace weft::compiler
