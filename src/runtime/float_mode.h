// The floating-point mode that Weft's results are defined in.
#pragma once

#include <cfenv>

namespace weft::runtime {

/// While one lives, this thread rounds to nearest even, keeps subnormals and traps nothing. The thread's own
/// mode and flags then come back. One inside another costs nothing.
class FloatMode {
 public:
  // Saving and loading the whole environment would take a quarter of a microsecond.
  FloatMode() {
    if (depth_++ > 0) return;
    flags_ = std::fetestexcept(FE_ALL_EXCEPT);
    fegetmode(&mode_);
    fesetmode(FE_DFL_MODE);
  }
  ~FloatMode() {
    if (--depth_ > 0) return;
    if (const int raised = std::fetestexcept(FE_ALL_EXCEPT) & ~flags_) std::feclearexcept(raised);
    fesetmode(&mode_);
  }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
  static inline thread_local int depth_ = 0;
  femode_t mode_{};
  int flags_ = 0;
};

}  // namespace weft::runtime
