// The one arena that holds all machine code.
#pragma once

#include <memory>
#include <span>

#include "base/id.h"

namespace weft::codegen {

inline constexpr u32 kCodeAlignment = 64;

/// Copies `bytes` to executable memory, which stays for as long as the pointer has an owner. Safe on any thread.
std::shared_ptr<const u8> place_code(std::span<const u8> bytes);

}  // namespace weft::codegen
