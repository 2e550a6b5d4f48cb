// The floating-point mode that Weft's results are defined in.
#pragma once

#include <cfenv>

namespace weft::runtime {

/// While one lives, this thread rounds to nearest even, keeps subnormals and traps nothing. The thread's own
/// mode and flags then come back. One inside another costs nothing.
class FloatMode {
 public:
  FloatMode() {
    if (depth_++ > 0) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~FloatMode() {
    if (--depth_ == 0) std::fesetenv(&saved_);
  }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
  static inline thread_local int depth_ = 0;
  std::fenv_t saved_{};
};

}  // namespace weft::runtime
