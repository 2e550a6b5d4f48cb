// Compiles arithmetic on columns of floats to SIMD code, at run time.
#pragma once

#include <weft/jit.h>

#include <string_view>

/// Called as (count, x, y, z, results).
using Expression = weft::jit::RangeKernel<const float*, const float*, const float*, float*>;

/// `text` has x, y, z, numbers, + - * /, `a < b ? c : d`, parentheses, and the functions sqrt, abs, floor, sin, cos,
/// exp, log, min, max and pow. Throws std::invalid_argument if it has anything else.
Expression compile_expression(std::string_view text);
