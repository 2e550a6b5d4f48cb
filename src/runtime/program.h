// What runs a kernel's workgroups: machine code, or the interpreter.
#pragma once

#include <memory>

#include "compiler/compile.h"
#include "ir/abi.h"
#include "opt/options.h"
#include "runtime/settings.h"

namespace weft::runtime {

/// Any number of threads may run one program at once.
class Program {
 public:
  virtual ~Program() = default;
  /// Runs workgroups [first_x, end_x) of one row, in order. The ids include Launch::first_group.
  virtual void run(const abi::Launch& launch, u32 first_x, u32 end_x, u32 y, u32 z) const = 0;
  /// Ranges that are a multiple of this many workgroups fill every vector.
  virtual u32 groups_at_once() const { return 1; }
  /// The machine code, where it can be called with no scratch memory; otherwise null.
  virtual compiler::Entry bare_entry() const { return nullptr; }
};

/// For the JIT or the interpreter.
std::unique_ptr<Program> make_program(ir::Module module, const opt::Options& options, Engine engine);

}  // namespace weft::runtime
