// The names that the code for images is written with.
#pragma once

#include "image/image.h"
#include "lang/host_struct.h"
#include "lang/lists.h"

namespace weft::builtins {

using lang::Bool;
using lang::Float;
using lang::Floats;
using lang::Int;
using lang::Ints;
using lang::UInt;
using lang::UInts;
using lang::ULong;

using lang::branch;
using lang::HostStruct;
using lang::iterate;
using lang::known;
using lang::tabulate;
using lang::unwrap_all;
using lang::wrap_all;

/// As max() and min(), but a NaN on either side gives `b`, which is one instruction less than passing over it.
inline Float larger(const Float& a, const Float& b) { return select(a > b, a, b); }
inline Float smaller(const Float& a, const Float& b) { return select(a < b, a, b); }

/// The integer nearest to a number that is known to lie within 2^22 of zero.
inline Int small_integer(const Float& x) { return bit_cast<i32>(x + 0x1.8p23) - 0x4b400000; }

}  // namespace weft::builtins
