// Runs one ALU op over arrays, through the same passes and engine as a shader.
#pragma once

#include "lower/soft.h"
#include "runtime/kernel.h"

namespace weft::measure {

struct Operation {
  ir::Op op;
  ir::Type result;
  std::vector<ir::Type> operands;

  /// Such as "fadd f64" or "f2i f64 i32".
  std::string name() const;
};

/// Each choice of types at which a shader may use `op`.
std::vector<Operation> operations_of(ir::Op op);

class OpKernel {
 public:
  /// Each operand and result stands at the start of a slot of `slot_bytes`.
  OpKernel(const Operation& operation, u32 slot_bytes, const lower::Lowerings& lowerings = {});

  static constexpr u32 kGroupSize = 64;

  /// The arrays are of one size, a multiple of kGroupSize.
  template <class Slot>
  void run(std::span<Slot* const> operands, std::span<Slot> results) const {
    std::vector<abi::Descriptor> arrays{describe(results.data(), results.size_bytes())};
    for (Slot* operand : operands) arrays.push_back(describe(operand, results.size_bytes()));
    dispatch(arrays, results.size());
  }

 private:
  static abi::Descriptor describe(void* data, size_t size) {
    return {static_cast<std::byte*>(data), static_cast<u32>(size)};
  }
  void dispatch(std::span<const abi::Descriptor> arrays, size_t count) const;

  runtime::Kernel kernel_;
};

/// How many ALU instructions the operation takes once it is lowered and optimised for a GPU.
u32 instruction_count(const Operation& operation, const lower::Lowerings& lowerings);

}  // namespace weft::measure
