// Compiles a shader to machine code for the CPU that this runs on.
#pragma once

#include <memory>
#include <string>

#include "ir/abi.h"
#include "ir/module.h"

namespace weft::opt {
struct Options;
}

namespace weft::compiler {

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
  std::shared_ptr<const void> memory;  ///< Keeps `entry` alive.
  Entry entry = nullptr;
  u32 scratch_bytes = 0;
  u32 groups_at_once = 1;  ///< Ranges that are a multiple of this many workgroups fill every vector.
  Statistics statistics;
  std::string listing;  ///< If it was asked for.
};

/// Whether this CPU can run what compile() makes.
bool is_supported();
/// What a CPU that cannot may lack, in words for a message.
std::string_view needed_features();
/// Words in one of this CPU's vectors.
u32 native_lanes();

/// Takes a module as the reader or the typed language left it, and runs every pass.
Code compile(ir::Module module, const opt::Options& options, bool wants_listing = false);

/// The same, for code that only other compiled code calls, so that it may leave the vector registers as they are.
Code compile_callee(ir::Module module, const opt::Options& options, bool wants_listing = false);

/// `target` is `native`, `aarch64`, `armv8.0`, or on x86 `avx2` or `avx512`. Only native code has an entry.
Code compile_for(std::string_view target, ir::Module module, const opt::Options& options, bool wants_listing);

}  // namespace weft::compiler
