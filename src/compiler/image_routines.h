// The process's sampling routines. Each is compiled at its first call, and is then shared by every kernel.
#pragma once

#include "builtins/images/image.h"

namespace weft::compiler {

/// Safe on any thread. What it gives lasts as long as the process.
builtins::ImageRoutines::Site find_image_routines(const builtins::RoutineKind& kind);

/// Nothing can be thrown through a kernel's frame. So a call whose routine cannot be compiled gives zeros, and this
/// throws the reason afterwards, on the same thread.
void throw_if_sampling_failed();

}  // namespace weft::compiler
