// Division of 64-bit integers.
#include "builtins/soft/soft.h"

namespace weft::builtins::soft {
namespace {

lang::Float approximately(const Wide& x) { return convert<float>(x[1]) * 0x1p32 + convert<float>(x[0]); }

/// Exact, for x in [0, 2^64).
Wide whole_part(const lang::Float& x) {
  const lang::Float high = jit::trunc(x * 0x1p-32);
  return wide(convert<u32>(x - high * 0x1p32), convert<u32>(high));
}

}  // namespace

// Each step takes away a little less than the divisor can go, and so gains 18 bits. A GPU's errors in the estimate
// come to under 2^-20.
Wide unsigned_quotient(const Wide& x, const Wide& y) {
  const lang::Float reciprocal = (1 - 0x1p-19) / approximately(y);
  Wide remainder = x, quotient = Wide::all(0);
  for (int step = 0; step < 4; ++step) {
    const Wide part = whole_part(approximately(remainder) * reciprocal);
    remainder = remainder - part * y;
    quotient = quotient + part;
  }
  return choose(y.is_zero(), Wide::all(~0U), quotient + Wide::low(convert<u32>(!is_below(remainder, y))));
}

Wide signed_quotient(const Wide& x, const Wide& y) {
  const Wide size = unsigned_quotient(negated_if(x.is_negative(), x), negated_if(y.is_negative(), y));
  return negated_if((x ^ y).is_negative() && !y.is_zero(), size);
}

}  // namespace weft::builtins::soft
