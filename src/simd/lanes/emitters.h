// The ops that are more than one copy of themselves for each vector. Each function defines its op's results.
#pragma once

#include "simd/lanes/gang.h"

namespace weft::simd {

struct AccessGroup;
struct AccessPlan;

void emit_access(Gang& gang, const AccessGroup& group, const AccessPlan& plan);
/// `may_follow_release` says that a fence may have released earlier writes through this atomic.
void emit_atomic(Gang& gang, ir::Value atomic, bool may_follow_release);
void emit_call(Gang& gang, ir::Value call);
void emit_gang_query(Gang& gang, ir::Value query);
void emit_subgroup_op(Gang& gang, ir::Value value, u32 subgroup_size);

}  // namespace weft::simd
