// Compiles a shader to AVX2 machine code.
#pragma once

#include <memory>
#include <string>

#include "ir/abi.h"
#include "ir/module.h"

namespace weft::opt {
struct Options;
}

namespace weft::x86 {

/// Runs workgroups [first_x, end_x) of one row, in order. The ids include Launch::first_group. `scratch`
/// is the calling thread's own and 64-byte aligned, with kScratchSlack readable and writable bytes on both sides.
using Entry = void (*)(const abi::Launch* launch, std::byte* scratch, u32 first_x, u32 end_x, u32 y, u32 z);
inline constexpr u32 kScratchSlack = 64 * 1024;

struct Statistics {
  u32 instructions = 0;
  u32 spills = 0;
  u32 reloads = 0;
  u32 code_bytes = 0;
};

struct Code {
  std::shared_ptr<const void> pages;  ///< Keeps `entry` alive.
  Entry entry = nullptr;
  u32 scratch_bytes = 0;
  u32 groups_at_once = 1;  ///< Ranges that are a multiple of this many workgroups fill every vector.
  Statistics statistics;
  std::string listing;  ///< If it was asked for.
};

/// Whether this CPU has AVX2, FMA, F16C and BMI.
bool is_supported();

/// Takes a module as the reader or the typed language left it, and runs every pass.
Code compile(ir::Module module, const opt::Options& options, bool wants_listing = false);

}  // namespace weft::x86
