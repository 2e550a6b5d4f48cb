// Runs a shader as it is written. What it computes is what every other back end is held to.
#pragma once

#include <memory>

#include "ir/abi.h"
#include "ir/module.h"

namespace weft::interp {

class Interpreter {
 public:
  /// Takes a module after compiler::prepare_for_interpreter() or compiler::prepare_for_cpu().
  explicit Interpreter(ir::Module module);
  ~Interpreter();

  /// Runs workgroups [first_x, end_x) of one row, in order. The ids include Launch::first_group. Any number of
  /// threads may call it at once, each in the default floating-point environment.
  void run(const abi::Launch& launch, u32 first_x, u32 end_x, u32 y, u32 z) const;
  /// Runs every workgroup on this thread.
  void run(const abi::Launch& launch) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::interp
