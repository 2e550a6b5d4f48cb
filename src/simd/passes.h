// From one invocation's program to vector code for a row of workgroups. pipeline.cpp has the order.
#pragma once

#include "opt/options.h"
#include "simd/shapes.h"
#include "simd/target.h"

namespace weft::simd {

/// Takes a module from opt::prepare_for_cpu(). Afterwards its function works on bools, words and 64-bit values,
/// as scalars and as vectors, and has the params (launch, scratch, first_x, end_x, y, z).
/// Returns how many workgroups it runs side by side.
u32 make_vector_code(ir::Module& module, const Target& target, const opt::Options& options);

/// How many workgroups should lie side by side to fill the lanes.
u32 groups_to_pack(const ir::Module& module, const Target& target);

/// Derives every invocation id from `local_index` and `group_id`, in a workgroup that is `pack` times as wide.
void lower_ids(ir::Module& module, u32 pack);

/// Replaces typed paths by byte offsets and bounds tests, and lays out scratch memory and constant tables.
void lower_memory(ir::Module& module, const Target& target, const opt::Options& options);

/// Keeps 8- and 16-bit values, halves too, zero-extended in words.
void widen_narrow_types(ir::Function& function);

/// Runs four trips at a time of each loop in which invocations walk along rows of their own.
bool unroll_row_walks(ir::Function& function, const Shapes& shapes);

/// A vector, or a subgroup if its invocations work together.
u32 least_gang_size(const ir::Module& module, const Target& target);
/// How many invocations should run together. `shapes` are those of one vector.
u32 choose_gang_size(const ir::Module& module, const Shapes& shapes, const Target& target);

/// Whether some invocations might leave a construct that holds a barrier while others stay.
bool diverges_around_barriers(const ir::Function& function, const Shapes& shapes);
/// Keeps the early exits that follow a region's last barrier inside a block of their own.
void confine_late_exits(ir::Function& function);
/// Makes every invocation pass every barrier, with a flag that says whether it is really there.
void predicate_barriers(ir::Module& module);

/// Gives loops that hold barriers a uniform counter in place of each varying one that advances uniformly.
bool split_inductions(ir::Function& function, const Shapes& shapes);

/// Wraps the code between barriers in loops over gangs, and all of it in a loop over workgroups.
/// What is left is the program of one gang. `shapes` are the workgroup's, where it has barriers and several gangs.
void loop_over_gangs(ir::Module& module, const std::optional<Shapes>& shapes, u32 gang_size, u32 pack,
                     bool runs_one_group);

/// Gives each invocation of the gang a lane. Leaves locals.
void vectorise(ir::Module& module, const Target& target, u32 gang_size);

}  // namespace weft::simd
