#include "targets/aarch64/assembler.h"

#include <algorithm>
#include <bit>

#include "base/fail.h"

namespace weft::aarch64 {
namespace {

constexpr bool is_field(char letter) {
  return (letter >= 'A' && letter <= 'Z') || std::string_view("+=^%()<>@?").find(letter) != std::string_view::npos;
}

struct Row {
  u32 bits;
  std::string_view syntax;
  std::array<char, 8> fields{};  // each once, so that assembling need not read the syntax

  constexpr Row(u32 fixed_bits, std::string_view text) : bits(fixed_bits), syntax(text) {
    for (size_t count = 0; const char letter : text)
      if (is_field(letter) && std::ranges::find(fields, letter) == fields.end()) fields.at(count++) = letter;
  }
};

constexpr Row kRows[] = {
#define A64(mnemonic, form, traits, bits, syntax) {bits, syntax},
#include "targets/aarch64/instructions.def"
#undef A64
};

// How far up its one unit of `width` bits lies.
u32 shift_of(u64 value, u32 width) { return value == 0 ? 0 : std::countr_zero(value) / width * width; }

u32 signed_field(i64 value, u32 width) {
  if (value >> (width - 1) != value >> 63) fail_internal("{} does not fit in {} bits of an instruction", value, width);
  return value & ((1U << width) - 1);
}

u32 bits_of(char field, const Instruction& in) {
  const u32 size = std::countr_zero(in.bytes), width = 8 * in.bytes, is_wide = in.bytes == 8 ? 1 : 0;
  const auto imm = static_cast<u32>(in.imm);
  switch (field) {
    case 'D': return in.d & 31;
    case 'N': return (in.n & 31) << 5;
    case 'M': return (in.m & 31) << 16;
    case 'A': return (in.a & 31) << 10;
    case '=': return (in.n & 31) << 16;
    case 'R': return is_wide << 31;
    case 'Q': return is_wide << 30;
    case 'T': return size << 22;
    case 'F': return is_wide << 22;
    case 'E': return (2 * imm + 1) << size << 16;
    case 'K': {
      const u32 offset = imm << size | is_wide;
      return offset >> 3 << 30 | std::min(size, 2U) << 14 | (offset & 7) << 10;
    }
    case 'V': return size << 30 | size >> 2 << 23 | (is_vector(in.d) ? 1 << 26 : 0);
    case '^': return imm != 0 ? 3 << 22 : 0;
    case 'I': return imm < 0x1000 ? imm << 10 : 1 << 22 | imm >> 12 << 10;
    case 'L': return logical_immediate(in.imm, in.bytes).value() << 10;
    case 'H':
      return shift_of(in.imm, 16) << 17 | static_cast<u32>(static_cast<u64>(in.imm) >> shift_of(in.imm, 16)) << 5;
    case '%': {
      const u32 shift = shift_of(imm, 8), byte = imm >> shift;
      return byte >> 5 << 16 | shift << 10 | (byte & 31) << 5;
    }
    case '(': return is_wide << 22 | (width - imm) % width << 16 | (width - 1 - imm) << 10;
    case ')': return is_wide << 22 | imm << 16 | (width - 1) << 10;
    case '<': return (width + imm) << 16;
    case '>': return (2 * width - imm) << 16;
    case 'X': return u32{in.bit} >> 5 << 31 | (in.bit & 31) << 19;
    case 'U': return imm >> size << 10;
    case 'O': return signed_field(in.imm, 9) << 12;
    case 'P': return signed_field(in.imm >> size, 7) << 15;
    case '@': return signed_field(in.imm >> 2, 26);
    case '?': return signed_field(in.imm >> 2, 19) << 5;
    case 'Y': return (imm & 3) << 29 | signed_field(in.imm >> 2, 19) << 5;
    case 'C': return in.condition << 12;
    case 'B': return in.condition;
    default: return 0;
  }
}

std::string shifted_text(u64 value, u32 width) {
  const u32 shift = shift_of(value, width);
  return shift == 0 ? fmt::format("#{:#x}", value) : fmt::format("#{:#x}, lsl #{}", value >> shift, shift);
}

// Of any field but a register's number and a distance.
std::string text_of(char field, const Instruction& in) {
  constexpr std::string_view kArrangements[] = {"16b", "8h", "4s", "2d"}, kSizes = "bhsdq";
  constexpr std::string_view kConditions[] = {"eq", "ne", "hs", "lo", "mi", "pl", "vs",
                                              "vc", "hi", "ls", "ge", "lt", "gt", "le"};
  const u32 size = std::countr_zero(in.bytes);
  const char general = in.bytes == 8 ? 'x' : 'w';
  switch (field) {
    case '=': return "";
    case 'R':
    case 'Q':
    case 'W': return {general};
    case 'T':
    case 'F':
    case 'S': return std::string(kArrangements[size]);
    case 'E': return fmt::format("{}[{}]", kSizes[size], in.imm);
    case 'K': return fmt::format("{}}}[{}]", kSizes[size], in.imm);
    case 'V': return {is_vector(in.d) ? kSizes[size] : general};
    case 'Z': return is_vector(in.d) || in.bytes >= 4 ? "" : std::string{kSizes[size]};
    case '^': return in.imm != 0 ? "al" : "";
    case 'L': return fmt::format("#{:#x}", in.bytes == 8 ? static_cast<u64>(in.imm) : static_cast<u32>(in.imm));
    case 'H': return shifted_text(in.imm, 16);
    case '%': return shifted_text(in.imm, 8);
    case 'X': return fmt::format("#{}", in.bit);
    case 'C':
    case 'B': return std::string(kConditions[in.condition]);
    default: return fmt::format("#{}", in.imm);
  }
}

// The text already ends in the register's kind.
void append_register(std::string& text, Register name) {
  if (name == kStackPointer) text.pop_back();
  text += name == kStackPointer ? "sp" : name == kZeroRegister ? "zr" : std::to_string(name & 31);
}

}  // namespace

u32 assemble(const Instruction& instruction) {
  const Row& row = kRows[static_cast<u32>(instruction.mnemonic)];
  assert(!row.syntax.empty());
  u32 word = row.bits;
  for (const char field : row.fields) {
    if (field == 0) break;
    word |= bits_of(field, instruction);
  }
  return word;
}

std::string to_text(const Instruction& instruction, std::string_view place) {
  std::string text;
  u32 listed = instruction.d;
  for (const char letter : kRows[static_cast<u32>(instruction.mnemonic)].syntax) {
    switch (letter) {
      case 'D': append_register(text, instruction.d); break;
      case 'N': append_register(text, instruction.n); break;
      case 'M': append_register(text, instruction.m); break;
      case 'A': append_register(text, instruction.a); break;
      case '+': text += std::to_string(++listed & 31); break;
      case '@':
      case '?':
      case 'Y': text += place; break;
      default: text += is_field(letter) ? text_of(letter, instruction) : std::string{letter};
    }
  }
  if (text.ends_with(", #0]")) text.replace(text.rfind(','), std::string::npos, "]");
  return text;
}

std::optional<u32> logical_immediate(u64 value, u32 bytes) {
  if (bytes == 4) value = (value & 0xffffffff) * 0x100000001;
  if (value == 0 || ~value == 0) return std::nullopt;
  // Turned so that a run of ones starts at bit 0, the pattern is that run and the zeros at the top.
  const int rotation = std::countr_zero(value & (value + 1)) % 64;
  const u64 turned = std::rotr(value, rotation);
  const int ones = std::countr_one(turned), period = ones + std::countl_zero(turned);
  if (std::rotr(value, period % 64) != value) return std::nullopt;
  return (period >> 6) << 12 | (-rotation & (period - 1)) << 6 | ((-2 * period | (ones - 1)) & 63);
}

bool is_shifted_byte(u32 word) { return word >> shift_of(word, 8) <= 0xff; }
bool is_shifted_halfword(u64 value) { return value >> shift_of(value, 16) <= 0xffff; }

}  // namespace weft::aarch64
