// All that the compiler asks of a family of CPUs.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "codegen/machine.h"
#include "ir/function.h"
#include "simd/target.h"

namespace weft::targets {

/// Who calls the code. Both use the platform's C convention.
enum class Caller : u8 {
  Host,
  CompiledCode,  ///< Is not slowed by whatever the vector registers are left holding.
};

struct Image {
  std::unique_ptr<u8[]> bytes;  ///< The constants, then the code. It works at any multiple of codegen::kCodeAlignment.
  u32 entry = 0;
  u32 size = 0;
};

struct Cpu {
  /// Whether the CPU that this runs on is one.
  bool (*is_present)();
  /// What one that is not may lack, in words for a message.
  std::string_view needed_features;
  simd::Target vectors;

  /// Takes vectorised SSA with none of `vectors.lacks`.
  std::function<codegen::MachineCode(const ir::Function&)> select;
  /// These two take code that has been allocated and laid out.
  Image (*encode)(const codegen::MachineCode& code, std::span<const codegen::BlockId> order,
                  std::span<const u8> constant_data, Caller caller);
  std::string (*list)(const codegen::MachineCode& code, std::span<const codegen::BlockId> order);
};

}  // namespace weft::targets
