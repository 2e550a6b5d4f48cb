// Names machine code for Linux's `perf`, which looks for such names in /tmp/perf-PID.map.
#pragma once

#include <string_view>

#include "base/id.h"

namespace weft::compiler {

/// Does nothing unless WEFT_PERF_MAP is 1.
void name_for_perf(const u8* code, u32 bytes, std::string_view name);

}  // namespace weft::compiler
