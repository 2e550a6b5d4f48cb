// Which value each register holds at one point of the code.
#pragma once

#include <algorithm>
#include <bit>

#include "codegen/machine.h"

namespace weft::codegen {

inline Location lowest(RegisterSet registers) { return static_cast<Location>(std::countr_zero(registers)); }

template <class Visit>
void for_each_register(RegisterSet registers, Visit visit) {
  for (; registers != 0; registers &= registers - 1) visit(lowest(registers));
}

class Assignment {
 public:
  RegisterSet occupied() const { return occupied_; }
  /// Nothing where the register is free.
  Reg operator[](Location location) const { return held_[location]; }
  /// kInMemory where no register holds it.
  Location find(Reg reg) const {
    for (RegisterSet left = occupied_; left != 0; left &= left - 1)
      if (held_[lowest(left)] == reg) return lowest(left);
    return kInMemory;
  }

  void occupy(Location location, Reg reg) {
    assert(!held_[location]);
    held_[location] = reg;
    occupied_ |= set_of(location);
  }
  /// Returns what it held.
  Reg release(Location location) {
    occupied_ &= ~set_of(location);
    return std::exchange(held_[location], Reg());
  }

 private:
  std::array<Reg, kMaxRegisters> held_;
  RegisterSet occupied_ = 0;
};

}  // namespace weft::codegen
