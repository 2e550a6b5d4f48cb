// What the passes around batch_calls() need to know of it.
#pragma once

#include "ir/builder.h"
#include "simd/passes.h"

namespace weft::simd {

bool has_batch_twin(const ir::Inst& inst);

/// How many invocations of a packed workgroup the loops over gangs must take, with so many workgroups left in the row.
ir::Value invocations_to_run(ir::Builder& b, const ir::Module& module, const GangPlan& plan, ir::Value groups_left);

}  // namespace weft::simd
