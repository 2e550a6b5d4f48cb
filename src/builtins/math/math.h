// The formulas for the ALU ops that a CPU expands. None branches. Each polynomial is a minimax fit, with its
// coefficients rounded to floats one at a time and the rest fitted again. docs/accuracy.md has the errors.
#pragma once

#include "lang/lang.h"

namespace weft::builtins::math {

using lang::Float;
using lang::Int;
using lang::Real;

// exponential.cpp
Float exp(const Float& x);
Float exp2(const Float& x);
Float log(const Float& x);
Float log2(const Float& x);
Float pow(const Float& x, const Float& y);
Float sinh(const Float& x);
Float cosh(const Float& x);
Float tanh(const Float& x);
Float asinh(const Float& x);
Float acosh(const Float& x);
Float atanh(const Float& x);

// trigonometry.cpp
Float sin(const Float& x);
Float cos(const Float& x);
Float tan(const Float& x);
Float asin(const Float& x);
Float acos(const Float& x);
Float atan(const Float& x);
Float atan2(const Float& y, const Float& x);

// algebraic.cpp. These serve doubles too, and are right on GPUs.
Real inverse_sqrt(const Real& x);
Real mod(const Real& x, const Real& y);
Real rem(const Real& x, const Real& y);
Real ldexp(const Real& x, const Int& exponent);
Real frexp_significand(const Real& x);
Int frexp_exponent(const Real& x);
Float quantize_to_half(const Float& x);

}  // namespace weft::builtins::math
