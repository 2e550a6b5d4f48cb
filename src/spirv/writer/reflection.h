#pragma once

#include "spirv/writer/assembler.h"

namespace weft::spirv {

/// An entry point that has been written.
struct WrittenEntry {
  std::string_view name;
  u32 model = 0;
  u32 function = 0;
};

/// Copies the non-semantic instructions that stand outside the functions of `source`, such as clspv's description of
/// its kernels, which the host reads. One that names anything but strings, integers, `entries` and others of its kind
/// is left out, as is debug information, which describes code that is gone.
void copy_reflection(Assembler& out, std::span<const u32> source, std::span<const WrittenEntry> entries);

}  // namespace weft::spirv
