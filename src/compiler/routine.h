// A compiled routine. ir/routine.h says what one is, and how kernels call it.
#pragma once

#include <memory>
#include <string>

#include "ir/routine.h"

namespace weft::compiler {

/// Serves compiled and interpreted kernels alike, on any number of threads. It must outlive their calls.
class Routine {
 public:
  /// Takes a function as the typed language left it. Callers must give the same `call`.
  Routine(ir::Function function, ir::RoutineCall call);
  ~Routine();

  /// The first operand of `call_routine` and `call_pure`. Its code is a `void(std::byte* block)` in the C convention.
  const abi::Routine* address() const;
  /// Its machine code as text. Compiles it again.
  std::string listing() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft::compiler
