// Each pass on its own. One that returns a bool says whether it changed anything, and costs only a scan when not.
#pragma once

#include "opt/options.h"
#include "rules/matcher.h"

namespace weft::opt {

inline constexpr u32 kMaxInvocations = 1024;
inline constexpr u32 kMaxSharedBytes = 64 * 1024;
inline constexpr u32 kMaxPrivateBytes = 1024 * 1024;  ///< Of one invocation.
inline constexpr u32 kMaxInlinedInstructions = 1 << 21;

/// The rules that a pass applies as it builds, if any.
using Rules = std::optional<rules::Options>;

/// A module that has not been specialised gets only the rules that are right on a GPU.
Rules rules_for(const ir::Module& module, const Options& options, rules::Set set = rules::Set::Main);

/// Fixes the specialisation constants and the subgroup size, lowers the ops that only a GPU has, and checks the limits
/// on invocations and shared memory.
void specialise(ir::Module& module, const Options& options);

/// Refuses a module past kMaxPrivateBytes.
void check_private_memory(const ir::Module& module);

/// Renumbers the invocations of a specialised compute shader that asks for quads of 2 x 2.
void group_in_quads(ir::Module& module);

/// Passes small temporaries to functions as values, so that those functions need not be inlined.
bool pass_by_value(ir::Module& module);

enum class Inlining : u8 {
  Everything,
  Worthwhile,  ///< Large functions with several callers stay.
};
/// Also drops the functions that nothing calls any more.
void inline_calls(ir::Module& module, Inlining inlining);

enum class Splitting : u8 {
  ConstantPaths,
  SmallArraysToo,  ///< A run-time index into a few elements becomes selects.
};
/// Turns private memory into locals where that pays, and loads from constant tables into constants.
bool split_variables(ir::Module& module, Splitting splitting = Splitting::ConstantPaths);

/// Turns locals into SSA values, folds, merges equal values and applies the rules, in one walk.
ir::Function simplify(const ir::Function& function, const Rules& rules = {});

/// What becomes of a loop that has no effect, and may or may not end.
enum class IdleLoops : u8 { Go, Stay };
/// Drops what no effect depends on.
bool remove_dead(ir::Function& function, IdleLoops idle_loops = IdleLoops::Go);

/// Turns small branches into selects, and gives each early exit the one form `if (c) { exit }`.
bool flatten_branches(const ir::Module& module, ir::Function& function, const Rules& rules = {});

/// Unrolls the loops of known trip count for which that pays. It counts trips through SSA values, not locals.
/// With the rules for a GPU, whose own compiler unrolls too, the function may grow only by half.
bool unroll_loops(const ir::Module& module, ir::Function& function, const Rules& rules = {});

/// Replaces a load by the value that was last stored or loaded through the same path. With `robust`, a store
/// that may be out of bounds is not forwarded, since the load must then read zero.
bool forward_loads(const ir::Module& module, ir::Function& function, bool robust, const Rules& rules = {});

/// Moves each pure op out of loops and into the branch that uses it.
bool schedule(const ir::Module& module, ir::Function& function);

}  // namespace weft::opt
