// The floating-point mode that Weft's results are defined in.
#pragma once

#include <cfenv>

namespace weft {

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

  /// Whether this thread is in that mode, found in a few cycles.
  static bool is_default() {
#if defined(__x86_64__)
    constexpr unsigned kFlags = 0x3f, kAllMasked = 0x1f80;
    return (__builtin_ia32_stmxcsr() & ~kFlags) == kAllMasked;
#else
    unsigned long control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control == 0;
#endif
  }

 private:
  static inline thread_local int depth_ = 0;
  femode_t mode_{};
  int flags_ = 0;
};

}  // namespace weft
