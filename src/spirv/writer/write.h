// IR to SPIR-V.
#pragma once

#include "lower/soft.h"
#include "opt/options.h"
#include "spirv/reader.h"

namespace weft::spirv {

/// Optimises and lowers a module, using no type that the capabilities in its preamble do not allow.
void prepare_for_gpu(ir::Module& module, const lower::Lowerings& lowerings = {}, const opt::Options& options = {});

/// Writes one SPIR-V module with an entry point for each of `modules`, under the first one's preamble. They must have
/// been through prepare_for_gpu(). Refuses, by name, what SPIR-V cannot say. Any reflection that `source` embeds is
/// kept.
std::vector<u32> write(std::span<const ir::Module> modules, std::span<const u32> source = {});

struct OptimiseOptions {
  std::string entry_point;  ///< The one to keep, or empty for all.
  bool fast_math = false;
  lower::Lowerings lowerings;
  opt::Options passes;
};

/// Reads, optimises, lowers and writes a module. The result has the same interface and needs no further capability.
std::vector<u32> optimise(std::span<const u32> words, const OptimiseOptions& options = {});

}  // namespace weft::spirv
