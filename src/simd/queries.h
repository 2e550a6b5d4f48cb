// Small questions about a function that several passes here ask.
#pragma once

#include "ir/builder.h"
#include "ir/module.h"
#include "opt/structure.h"

namespace weft::simd {

using opt::is_workgroup_barrier;
inline bool is_subgroup_op(ir::Op op) { return has(op, ir::kConvergent) && op != ir::Op::Barrier; }
inline bool is_access(ir::Op op) { return op == ir::Op::LoadAt || op == ir::Op::StoreAt || op == ir::Op::AtomicAt; }
inline bool is_jump(ir::Op op) { return op == ir::Op::Exit || op == ir::Op::Repeat; }
inline bool is_scratch(ir::Space space) { return space == ir::Space::Shared || space == ir::Space::Private; }
inline ir::Region arm_of(const ir::Inst& branch, bool arm) { return arm ? branch.body() : branch.else_body(); }

/// Whether it is a barrier or fence that lets another workgroup see earlier writes.
bool releases_to_other_threads(const ir::Inst& inst);
/// Makes what is left of a barrier or fence once one thread runs the whole workgroup: a fence, or nothing.
void keep_fence(ir::Builder& b, const ir::Inst& inst);

/// Marks each construct that holds a workgroup barrier, however deep, and the barriers themselves.
Table<ir::Value, u8> find_barrier_holders(const ir::Function& function);

/// For each region, the least depth of a region whose construct a jump from within it names.
Table<ir::Region, u32> find_jump_depths(const ir::Function& function);

/// For each value, its user with the highest id.
Table<ir::Value, ir::Value> find_last_users(const ir::Function& function);

/// A word as `root + constant`. A constant has no root.
struct Sum {
  ir::Value root;
  i32 constant = 0;
};
Sum split_constant(const ir::Function& function, ir::Value value);

/// Sets aside `bytes` of each thread's scratch memory and returns their offset.
u32 reserve_scratch(ir::Module& module, u64 bytes);

}  // namespace weft::simd
