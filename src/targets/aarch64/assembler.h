// One real instruction, and its two forms: a word, and a line that GNU as turns into the same word.
#pragma once

#include <optional>
#include <string>

#include "targets/aarch64/instructions.h"

namespace weft::aarch64 {

/// The head of instructions.def says which of these a row reads.
struct Instruction {
  Mnemonic mnemonic;
  Register d = 0, n = 0, m = 0, a = 0;
  u8 bytes = 8;  ///< Of a general register, a lane or an access.
  Condition condition = 0;
  u8 bit = 0;   ///< That `tbz` tests.
  i64 imm = 0;  ///< Or a lane's number, or a distance in bytes. A halfword or a byte is given already shifted.

  // What a distance leads to, where it has a name.
  BlockId block;
  Reg constant;
};

u32 assemble(const Instruction& instruction);
/// `place` stands for its distance.
std::string to_text(const Instruction& instruction, std::string_view place);

inline constexpr i32 kPairReach = 64 * kVectorBytes;  ///< Of `ldp` and `stp`.

/// Whether `add` and `cmp` take it: 12 bits, perhaps shifted by 12.
constexpr bool is_arithmetic_immediate(i64 value) { return (value & ~0xfff) == 0 || (value & ~0xfff000) == 0; }
/// The fields N, immr and imms, if the value is a rotated run of ones in a pattern that repeats.
std::optional<u32> logical_immediate(u64 value, u32 bytes);
/// Whether `movi` can put it in each word.
bool is_shifted_byte(u32 word);
/// Whether `movz` can make it.
bool is_shifted_halfword(u64 value);

}  // namespace weft::aarch64
