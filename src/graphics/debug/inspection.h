// What a user has asked to be told about draws.
#pragma once

#include "runtime/debugger.h"

namespace weft::graphics {

struct Inspection {
  bool checks = false;
  std::optional<runtime::Pixel> pixel;  ///< Whose history is told.
  std::optional<runtime::PrintFilter> print_filter;

  /// Whether each test and each blend must be seen.
  bool steps() const { return checks || pixel; }
};

}  // namespace weft::graphics
