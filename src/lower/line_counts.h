// Line coverage, as a pass that adds to counters at fixed addresses. No back end knows of it.
#pragma once

#include <deque>

#include "ir/module.h"

namespace weft::lower {

struct LineCounts {
  struct Line {
    ir::Location location;
    u32 counter;
  };

  std::deque<u64> counters;  ///< One for each stretch of straight code. They must outlast the module's kernels.
  /// A line has several only where a loop starts on it. Its count is then the greatest.
  std::vector<Line> lines;
};

/// Takes a module as the reader left it, so that a function's lines have one count however often it is inlined.
void count_lines(ir::Module& module, LineCounts& counts);

}  // namespace weft::lower
