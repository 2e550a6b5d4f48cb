// What Weft supports of all that a module may declare. A capability that it lacks does no harm until the chosen entry
// point uses what it allows.
#pragma once

#include <span>
#include <string>

#include "base/id.h"

namespace weft::spirv {

bool is_supported_capability(u32 capability);
/// Whether no capability that Weft lacks is needed for it.
bool is_supported_execution_mode(u32 mode);
/// The same, for a decoration of an input or an output: its number, then its literals.
bool is_supported_on_interface(std::span<const u32> decoration);

/// Such as "the SPIR-V capability RayQueryKHR is not supported".
std::string describe_missing(std::span<const u32> capabilities);

}  // namespace weft::spirv
