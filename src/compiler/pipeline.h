// Runs parts of the one table of passes, which is in pipeline.cpp.
#pragma once

#include "opt/options.h"

namespace weft::simd {
struct Target;
}

namespace weft::compiler {

/// For any target: specialisation constants stay symbolic, and large functions with several callers stay.
void optimise(ir::Module& module, const opt::Options& options);

/// Specialises and expands, and optimises nothing.
void prepare_for_interpreter(ir::Module& module, const opt::Options& options);

/// Leaves one function, specialised, optimised and expanded, with no locals. Memory keeps its typed paths.
void prepare_for_cpu(ir::Module& module, const opt::Options& options);

/// Follows prepare_for_cpu(). Afterwards the function works on bools, words and 64-bit values, as scalars and as
/// vectors. Returns how many workgroups it runs side by side.
u32 make_vector_code(ir::Module& module, const simd::Target& target, const opt::Options& options);

}  // namespace weft::compiler
