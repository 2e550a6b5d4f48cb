// 64-bit Arm with NEON.
#pragma once

#include "codegen/passes.h"
#include "targets/cpu.h"

namespace weft::aarch64 {

/// What came after Armv8.0. Results do not depend on them.
struct Features {
  bool has_atomics = false;  ///< LSE.
  bool has_dot_products = false;
  bool has_halves = false;
};
/// As Apple's CPUs have, and Neoverse's.
inline constexpr Features kAllFeatures{true, true, true};
/// Of the CPU that this runs on.
Features own_features();

targets::Cpu describe(Features features);

/// Makes each value in every form that might be useful, and leaves codegen::drop_unused() to drop the rest.
codegen::MachineCode select_instructions(const ir::Function& function, Features features);

targets::Image encode(const codegen::MachineCode& code, std::span<const codegen::BlockId> order,
                      std::span<const u8> constant_data, targets::Caller caller);
/// For GNU as, once the labels `data` and `pool` are put in front.
std::string list_code(const codegen::MachineCode& code, std::span<const codegen::BlockId> order);

}  // namespace weft::aarch64
