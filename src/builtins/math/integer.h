// Integer ops and conversions in terms of simpler ones, at the width of the current lang::Scope.
#pragma once

#include "lang/lang.h"

namespace weft::builtins::integer {

using lang::Bits;
using lang::Int;
using lang::SignedBits;
using lang::UInt;

/// Field `index` of a word that is all fields of `bits` bits, extended as V's sign says.
template <class V>
V field_of(const V& word, u32 index, u32 bits) {
  if constexpr (std::is_signed_v<typename V::Scalar>) return word << (32 - bits - index * bits) >> (32 - bits);
  return word >> (index * bits) & ((1U << bits) - 1);
}

template <class X, class Y>
Int dot_of_bytes(const X& x, const Y& y) {
  Int sum;
  for (u32 i = 0; i < 4; ++i) {
    const Int first = convert<i32>(field_of(x, i, 8)), product = first * convert<i32>(field_of(y, i, 8));
    sum = i == 0 ? product : sum + product;
  }
  return sum;
}

// integer.cpp
SignedBits sign(const SignedBits& x);
SignedBits mod(const SignedBits& x, const SignedBits& y);
Bits unsigned_mul_high(const Bits& x, const Bits& y);
SignedBits signed_mul_high(const SignedBits& x, const SignedBits& y);
Int bit_count(const Bits& x);
Bits bit_reverse(const Bits& x);
Int find_lsb(const Bits& x);
Int unsigned_find_msb(const Bits& x);
Int signed_find_msb(const SignedBits& x);
Bits unsigned_extract(const Bits& x, const UInt& offset, const UInt& count);
SignedBits signed_extract(const SignedBits& x, const UInt& offset, const UInt& count);
Bits insert(const Bits& base, const Bits& bits, const UInt& offset, const UInt& count);

// conversions.cpp. None uses a double unless it converts one.
ir::Value word_to_float(const ir::Inst& u2f);
ir::Value long_to_float(const ir::Inst& i2f_or_u2f);
ir::Value float_to_word(const ir::Inst& f2u);

}  // namespace weft::builtins::integer
