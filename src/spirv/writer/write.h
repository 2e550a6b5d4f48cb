// IR to SPIR-V.
#pragma once

#include "opt/options.h"
#include "opt/soft.h"
#include "spirv/reader.h"

namespace weft::spirv {

/// Writes one SPIR-V module with an entry point for each of `modules`, under the first one's preamble. They must be
/// in SSA form, with no locals, and pass no refs to functions. Refuses, by name, what SPIR-V cannot then say.
std::vector<u32> write(std::span<const ir::Module> modules);

struct OptimiseOptions {
  std::string entry_point;  ///< The one to keep, or empty for all.
  bool fast_math = false;
  opt::Lowerings lowerings;
  opt::Options passes;
};

/// Reads, optimises, lowers and writes a module. The result has the same interface and needs no further capability.
std::vector<u32> optimise(std::span<const u32> words, const OptimiseOptions& options = {});

}  // namespace weft::spirv
