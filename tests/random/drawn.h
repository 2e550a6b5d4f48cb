// Runs a compute shader as a stage of a draw, with one vertex or one fragment for each of its invocations.
#pragma once

#include "support/run.h"

namespace weft::test {

/// Whether its invocations have nothing to do with each other.
bool can_be_drawn(const ir::Module& module);

Buffers run_as_vertices(const ir::Module& module, const Dispatch& dispatch);
/// Helper invocations stand in for real ones, so a store that escapes from one is made twice.
Buffers run_as_fragments(const ir::Module& module, const Dispatch& dispatch);

}  // namespace weft::test
