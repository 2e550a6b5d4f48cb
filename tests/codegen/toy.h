// A CPU that exists only to be allocated for: it has one instruction for each op of the IR, and any register file.
// Floats live in its vector registers, and all else in its general ones.
#pragma once

#include "codegen/machine.h"
#include "ir/function.h"

namespace weft::codegen {

class Toy {
 public:
  struct Shape {
    Location generals;  ///< The last is the scratch register.
    Location vectors;
    Location preserved_generals = 0;  ///< The last that can be allocated, in each bank.
    Location preserved_vectors = 0;
    bool has_memory_operands = false;  ///< For an ALU op's second source.
  };

  explicit Toy(Shape shape);
  Toy(const Toy&) = delete;
  Toy& operator=(const Toy&) = delete;

  /// The code must not outlive the CPU.
  MachineCode select(const ir::Function& function) const;

 private:
  std::vector<Location> parameters_;
  std::vector<OpcodeInfo> opcodes_;
  Architecture architecture_;
};

}  // namespace weft::codegen
