// What the words of a shaded vertex's record hold.
#pragma once

#include <algorithm>

#include "ir/interface.h"

namespace weft::stages {

/// The position comes first. Any scalar narrower than a word is widened to one, a half to a float.
class VertexLayout {
 public:
  VertexLayout() {
    for (u32 axis = 0; axis < 4; ++axis) add({ir::BuiltIn::Position, axis});
  }

  /// One that is not a vertex's, and starts with other words.
  explicit VertexLayout(std::vector<ir::Slot> first) : slots_(std::move(first)) {}

  /// Gives the slot a word unless it has one, and returns that.
  u32 add(ir::Slot slot) {
    if (const std::optional<u32> word = find(slot)) return *word;
    slots_.push_back(slot);
    return static_cast<u32>(slots_.size() - 1);
  }
  void add(const ir::Port& port) {
    add(port.slot);
    if (bit_width(port.type) == 64) add(port.slot.next());
  }

  std::optional<u32> find(ir::Slot slot) const {
    const auto found = std::find(slots_.begin(), slots_.end(), slot);
    return found == slots_.end() ? std::nullopt : std::optional<u32>(found - slots_.begin());
  }
  std::span<const ir::Slot> slots() const { return slots_; }
  /// A multiple of 4, since words are stored four at a time.
  u32 words() const { return (static_cast<u32>(slots_.size()) + 3) / 4 * 4; }
  u32 bytes() const { return words() * sizeof(u32); }

 private:
  std::vector<ir::Slot> slots_;
};

}  // namespace weft::stages
