// What lies behind the library's classes, for the Python package.
#pragma once

#include "kernel_state.h"
#include "runtime/coverage.h"
#include "weft/shader.h"

namespace weft::api {

struct Access {
  static const auto& state(const Kernel& kernel) { return *kernel.state_; }
  /// As the reader left it.
  static const ir::Module& module(const Shader& shader);
  /// The coverage, if any, must outlast the kernel.
  static Kernel compile(const Shader& shader, const CompileOptions& options, runtime::Coverage* coverage);
};

}  // namespace weft::api
