// A module's words in this machine's byte order, with the header checked.
#pragma once

#include <vector>

#include "spirv/instruction.h"

namespace weft::spirv {

class Binary {
 public:
  explicit Binary(std::span<const u32> words);
  Binary(const Binary&) = delete;

  u32 version() const { return words_[1]; }
  u32 id_bound() const { return words_[3]; }
  u32 size() const { return static_cast<u32>(words_.size()); }
  u32 offset_of(Instruction instruction) const { return static_cast<u32>(instruction.data() - words_.data()); }

  /// The instruction at word `offset`, which is checked to end within the module.
  Instruction at(u32 offset) const {
    const Instruction instruction(&words_[offset]);
    if (instruction.size() == 0 || instruction.size() > size() - offset) fail_length(offset);
    return instruction;
  }

 private:
  [[noreturn]] void fail_length(u32 offset) const;

  std::vector<u32> swapped_;
  std::span<const u32> words_;
};

}  // namespace weft::spirv
