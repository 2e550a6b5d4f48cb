// Signs, comparisons, rounding to integers and scaling, on doubles.
#include "builtins/soft/soft.h"
#include "builtins/soft/soft_parts.h"

namespace weft::builtins::soft {
namespace {

constexpr u32 kTopOfOne = 0x3ff00000, kTopOfHalf = 0x3fe00000, kTopFraction = 0xfffff;

Bool are_zeros(const Wide& x, const Wide& y) { return absolute(x | y).is_zero(); }

/// Rounds a double to an integer, by adding to its bits and then clearing those below the point.
class IntegerRounding {
 public:
  explicit IntegerRounding(const Wide& x)
      : number(x),
        below_point(shifted_right(wide(~0U, kTopFraction), clamp(number.field - kDouble.bias, 0, 52))),
        x_(x) {}

  /// A magnitude below 1 becomes 1 if `small_goes_up`, and otherwise 0.
  Wide result(const Wide& increment, const Bool& small_goes_up) const {
    const Wide small = Wide::high(number.sign | select(small_goes_up, kTopOfOne, UInt(0)));
    return choose(number.field < kDouble.bias, small, (x_ + increment) & ~below_point);
  }

  Wide away_from_zero_if(const Bool& condition) const {
    return result(choose(condition, below_point, Wide::all(0)), condition && !number.is_zero);
  }

  const Fields number;
  const Wide below_point;

 private:
  Wide x_;
};

}  // namespace

Wide negate(const Wide& x) { return wide(x[0], x[1] ^ kSignBit); }
Wide absolute(const Wide& x) { return wide(x[0], x[1] & ~kSignBit); }

Bool is_unordered(const Wide& x, const Wide& y) { return Fields(x).is_nan || Fields(y).is_nan; }
Bool is_same_number(const Wide& x, const Wide& y) { return is_equal(x, y) || are_zeros(x, y); }

// As unsigned integers, two doubles are in order unless either is negative.
Bool is_smaller_number(const Wide& x, const Wide& y) {
  return select((x | y).is_negative(), is_below(y, x) && !are_zeros(x, y), is_below(x, y));
}

Wide floor(const Wide& x) { return IntegerRounding(x).away_from_zero_if(x.is_negative()); }
Wide ceil(const Wide& x) { return IntegerRounding(x).away_from_zero_if(!x.is_negative()); }
Wide trunc(const Wide& x) { return IntegerRounding(x).result(Wide::all(0), false); }

Wide round_even(const Wide& x) {
  const IntegerRounding rounding(x);
  const Bool is_odd = !(x & (rounding.below_point + Wide::low(1))).is_zero();
  const Wide increment = shifted_right(rounding.below_point, 1) + Wide::low(convert<u32>(is_odd));
  return rounding.result(increment & rounding.below_point, is_below(Wide::high(kTopOfHalf), absolute(x)));
}

Wide ldexp(const Wide& x, const Int& exponent) {
  const Unpacked a(x);
  const Wide magnitude = rounded(a.exponent + clamp(exponent, -4096, 4096), shifted_right(a.normal, 1));
  return choose(a.is_finite && !a.is_zero, magnitude | Wide::high(a.sign), x);
}

Wide frexp_significand(const Wide& x) {
  const Unpacked a(x);
  const Wide fraction = shifted_right(a.normal, 11);
  return choose(a.is_finite && !a.is_zero, wide(fraction[0], (fraction[1] & kTopFraction) | kTopOfHalf | a.sign), x);
}

Int frexp_exponent(const Wide& x) {
  const Unpacked a(x);
  return select(a.is_finite && !a.is_zero, a.exponent + 1, 0);
}

}  // namespace weft::builtins::soft
