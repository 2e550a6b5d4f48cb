// From one invocation's program to vector code for a row of workgroups. docs/vectoriser.md follows a shader through,
// and compiler/pipeline.cpp has the order.
#pragma once

#include <optional>
#include <vector>

#include "opt/options.h"
#include "simd/analysis/shapes.h"
#include "simd/lowering/uniform_views.h"
#include "simd/target.h"

namespace weft::simd {

/// What each pass leaves for those after it.
struct GangPlan {
  const Target& target;
  const opt::Options& options;
  u32 packed_groups = 1;  ///< How many workgroups run side by side.
  /// Whether no gang spans two of those, so that the loops over gangs can simply stop after the row's last.
  bool packs_whole_gangs = false;
  bool may_batch = false;  ///< Whether calls may become barriers.
  bool may_spin = false;   ///< Whether a subgroup may wait in a loop for another.
  u32 gang_size = 0;       ///< Invocations that run together. Less than a vector leaves the other lanes off.

  /// From `lower-memory` to `gang-loops`, the function has a param for each.
  std::vector<UniformView> uniform_views;

  u32 gang_lanes() const { return gang_size < target.lanes ? target.lanes : gang_size; }
  /// Of the gang's program, from `version` on. A pass that changes the function then calls forget_shapes().
  const Shapes& shapes(const ir::Module& module);
  void forget_shapes() { known_shapes.reset(); }
  std::optional<Shapes> known_shapes;
};

/// Whether each of the target's vectors would lie within one row of invocations, and within one subgroup where that
/// matters. Otherwise what is uniform in a narrower vector would vary in it.
bool fills_vectors(const ir::Module& module, const Target& target);

/// Packs small workgroups side by side, and derives every invocation id from `local_index` and `group_id`.
void lower_ids(ir::Module& module, GangPlan& plan);

/// Replaces typed paths by byte offsets and bounds tests, and lays out scratch memory and constant tables.
void lower_memory(ir::Module& module, GangPlan& plan);

/// Keeps 8- and 16-bit values, halves too, zero-extended in words.
void widen_narrow_types(ir::Module& module, GangPlan& plan);

/// Turns products of words, and the carries that are added to them, into 64-bit arithmetic.
void widen_carry_chains(ir::Module& module, GangPlan& plan);

/// Gathers the calls that a workgroup makes together into batches.
void batch_calls(ir::Module& module, GangPlan& plan);

/// Chooses the gang's size, and unrolls the loops in which invocations walk along rows of their own.
void plan_gangs(ir::Module& module, GangPlan& plan);

/// Wraps the code between barriers in loops over gangs, and all of it in a loop over workgroups. What is left is the
/// program of one gang, with the params (launch, scratch, first_x, end_x, y, z).
void loop_over_gangs(ir::Module& module, GangPlan& plan);

/// Gives code behind a divergent test of an index a second copy, for when all lanes go the same way.
void version_branches(ir::Module& module, GangPlan& plan);

/// Lets the last few lanes of a loop of gathers finish it one at a time, in scalar code.
void add_scalar_tails(ir::Module& module, GangPlan& plan);

/// Gives each invocation of the gang a lane. Leaves locals.
void vectorise(ir::Module& module, GangPlan& plan);

/// Builds SSA, applies the main rules or the late ones, and drops dead code.
void simplify_gang(ir::Module& module, GangPlan& plan);
void apply_late_rules(ir::Module& module, GangPlan& plan);

}  // namespace weft::simd
