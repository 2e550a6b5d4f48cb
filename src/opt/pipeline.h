// Runs passes in order. The tables that give the order are in pipeline.cpp.
#pragma once

#include "opt/options.h"

namespace weft::opt {

struct Pass {
  std::string_view name;
  void (*run)(ir::Module&, const Options&);
  bool is_optional = false;  ///< Whether the result is right without it, so that Options::skip may name it.
};

void run_passes(std::span<const Pass> passes, ir::Module& module, const Options& options);

/// For any target: specialisation constants stay symbolic, and large functions with several callers stay.
void optimise(ir::Module& module, const Options& options);

/// Specialises and expands, and optimises nothing.
void prepare_for_interpreter(ir::Module& module, const Options& options);

/// Leaves one function, specialised, optimised and expanded, with no locals. Memory keeps its typed paths.
void prepare_for_cpu(ir::Module& module, const Options& options);

}  // namespace weft::opt
