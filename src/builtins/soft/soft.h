// Doubles and 64-bit integers as pairs of words, with no branch. Results are those of evaluate(), but for the bits
// of a NaN. Division and square root guess their digits with floats and correct them with integers, so a GPU's
// rounding cannot change them.
#pragma once

#include "builtins/soft/words.h"

namespace weft::builtins::soft {

// soft_arithmetic.cpp
Wide add(const Wide& x, const Wide& y);
Wide multiply(const Wide& x, const Wide& y);
Wide divide(const Wide& x, const Wide& y);
Wide square_root(const Wide& x);
Wide multiply_add(const Wide& x, const Wide& y, const Wide& z);

// soft_exact.cpp
Wide negate(const Wide& x);
Wide absolute(const Wide& x);
lang::Bool is_unordered(const Wide& x, const Wide& y);
// These two take a NaN as any other bits.
lang::Bool is_same_number(const Wide& x, const Wide& y);
lang::Bool is_smaller_number(const Wide& x, const Wide& y);
Wide floor(const Wide& x);
Wide ceil(const Wide& x);
Wide trunc(const Wide& x);
Wide round_even(const Wide& x);
Wide ldexp(const Wide& x, const lang::Int& exponent);
Wide frexp_significand(const Wide& x);
lang::Int frexp_exponent(const Wide& x);

// soft_conversions.cpp
ir::Value integer_to_double(const ir::Inst& i2f_or_u2f);
ir::Value float_to_double(const ir::Inst& f2f);
ir::Value double_to_float(const ir::Inst& f2f);
/// From any float to any integer.
ir::Value float_to_integer(const ir::Inst& f2i_or_f2u);
ir::Value resize_integer(const ir::Inst& i2i_or_u2u);

// soft_division.cpp
Wide unsigned_quotient(const Wide& x, const Wide& y);
Wide signed_quotient(const Wide& x, const Wide& y);

}  // namespace weft::builtins::soft
