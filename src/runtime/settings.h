// What the environment asks of the runtime. A bad value throws an error that names it.
#pragma once

#include <optional>
#include <string_view>

#include "base/id.h"

namespace weft::runtime {

enum class Engine : u8 {
  Jit,
  Interpreter,
  Checker,  ///< The interpreter on one thread, reporting what the shader does wrong.
};

inline constexpr u32 kMaxThreads = 1024;
inline constexpr u32 kMinSubgroupSize = 4;
inline constexpr u32 kMaxSubgroupSize = 64;

/// WEFT_ENGINE (`jit` or `interpreter`). Without it, the JIT where this CPU can run its code, and
/// otherwise the interpreter, after one line on standard error that says so.
Engine default_engine();

/// Whether WEFT_CHECK is set, to anything but 0.
bool is_check_asked();

/// WEFT_THREADS, or else the cores that this process may use.
u32 default_thread_count();

/// WEFT_SUBGROUP_SIZE, or else 16: the least that programs tuned for GPUs take for granted, and each vector more
/// spills.
u32 default_subgroup_size();

/// An environment variable's text. An empty one counts as not set.
std::optional<std::string_view> setting(const char* name);

}  // namespace weft::runtime
