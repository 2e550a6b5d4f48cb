// A view of one SPIR-V instruction, which checks each read against its length.
#pragma once

#include <cstring>
#include <span>
#include <string_view>

#include "base/fail.h"
#include "spirv/newer_names.h"

namespace weft::spirv {

inline constexpr u32 kNone = ~0U;
inline constexpr u32 kHeaderWords = 5;

/// The string that starts `words`.
inline std::string_view string_in(std::span<const u32> words) {
  const char* const text = reinterpret_cast<const char*>(words.data());
  const size_t length = strnlen(text, words.size_bytes());
  if (length == words.size_bytes()) fail_invalid("a string has no end");
  return {text, length};
}

constexpr u32 word_count(std::string_view string) { return static_cast<u32>(string.size() / 4 + 1); }

class Instruction {
 public:
  Instruction() = default;
  explicit Instruction(const u32* words) : words_(words) {}

  explicit operator bool() const { return words_ != nullptr; }
  bool operator==(const Instruction&) const = default;
  const u32* data() const { return words_; }
  u32 opcode() const { return words_[0] & spv::OpCodeMask; }
  u32 size() const { return words_[0] >> spv::WordCountShift; }
  Instruction next() const { return Instruction(words_ + size()); }

  /// Word 0 holds the opcode.
  u32 operator[](u32 at) const {
    if (at >= size()) fail_short();
    return words_[at];
  }
  /// An optional operand, or 0.
  u32 optional(u32 at) const { return at < size() ? words_[at] : 0; }
  std::span<const u32> from(u32 at) const {
    if (at > size()) fail_short();
    return {words_ + at, size() - at};
  }
  std::string_view string(u32 at) const { return string_in(from(at)); }

 private:
  [[noreturn]] static void fail_short() { fail_invalid("an instruction has too few operands"); }

  const u32* words_ = nullptr;
};

/// Refuses the module unless `condition` holds.
inline void require(bool condition, const char* otherwise) {
  if (!condition) [[unlikely]]
    fail_invalid("{}", otherwise);
}

}  // namespace weft::spirv
