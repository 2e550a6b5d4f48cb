// Each pass on its own. One that returns a bool says whether it changed anything, and costs only a scan when not.
#pragma once

#include "ir/builder.h"
#include "opt/options.h"

namespace weft::opt {

inline constexpr u32 kMaxInvocations = 1024;
inline constexpr u32 kMaxSharedBytes = 64 * 1024;
inline constexpr u32 kMaxPrivateBytes = 1024 * 1024;  ///< Of one invocation.

/// Fixes the specialisation constants and the subgroup size, and checks the limits above.
void specialise(ir::Module& module, const Options& options);

enum class Inlining : u8 {
  Everything,
  Worthwhile,  ///< Large functions with several callers stay.
};
/// Also drops the functions that nothing calls any more.
void inline_calls(ir::Module& module, Inlining inlining);

/// Turns private memory into locals, and loads from constant tables into constants.
bool split_variables(ir::Module& module);

/// Turns locals into SSA values, folds, merges equal values and applies `rules`, in one walk.
ir::Function simplify(const ir::Function& function, ir::Peephole* rules = nullptr);

/// Drops what no effect depends on.
bool remove_dead(ir::Function& function);

/// Unrolls the loops of known trip count for which that pays. Needs SSA.
bool unroll_loops(const ir::Module& module, ir::Function& function, ir::Peephole* rules = nullptr);

/// Turns small branches into selects, and gives each early exit the one form `if (c) { exit }`. Needs SSA.
bool flatten_branches(ir::Function& function, ir::Peephole* rules = nullptr);

/// Replaces a load by the value that was last stored or loaded through the same path.
bool forward_loads(const ir::Module& module, ir::Function& function, ir::Peephole* rules = nullptr);

/// Moves each pure op out of loops and into the branch that uses it.
bool schedule(ir::Function& function);

}  // namespace weft::opt
