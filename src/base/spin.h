#pragma once

namespace weft {

/// For each trip of a loop that waits for another thread: leaves the core's resources to its other hardware thread.
inline void spin_pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace weft
