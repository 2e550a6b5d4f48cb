// Sets of lanes, or of vectors, as the bits of a word that all lanes share.
#pragma once

#include "lang/lists.h"

namespace weft::lang {

inline UInt lanes_where(const Bool& condition) { return emit<UInt>(ir::Op::Ballot, condition); }

/// Calls `visit` with the number of each bit that is set, from the lowest.
template <class Visit>
void for_each_bit(const UInt& bits, Visit visit) {
  jit::Var<UInt> left = bits;
  jit::If(bits != 0, [&] {
    DoWhile([&] {
      visit(emit<Int>(ir::Op::FirstBit, left));
      left &= left - 1;
      return left != 0;
    });
  });
}

}  // namespace weft::lang
