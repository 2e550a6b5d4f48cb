#include <numbers>

#include "builtins/math/float_format.h"
#include "builtins/math/math.h"

namespace weft::builtins::math {
namespace {

using lang::Bool;
using lang::UInt;
using std::numbers::pi;

// Pi in parts. Each is rounded down, so that taking no multiple of them from -0 leaves -0.
constexpr double kPiHigh = 0x1.921fb4p1, kPiMiddle = 0x1.4442dp-23, kPiLow = 0x1.846988p-47;

/// An angle less the nearest multiple of pi. Value numbering shares this between a sine and a cosine.
struct HalfTurns {
  Float rest;
  UInt sign;  ///< Set for an odd multiple.

  explicit HalfTurns(const Float& x) {
    const Float rounded = fma(x, 1 / pi, kRounder), count = rounded - kRounder;
    // Past 10^7, where floats are a radian apart, the count is wrong. The limit keeps the result in [-1, 1].
    rest = limited(fma(count, -kPiMiddle, fma(count, -kPiHigh, x)), -2.2, 2.2);
    sign = bit_cast<u32>(rounded) << 31;
  }
};

/// For |x| <= 1. The last coefficient is moved from the fit, so that 4 * atan(1) is pi.
Float small_atan(const Float& x) {
  return x * polynomial(x * x,
                        {1, -0.33332393, 0.19974229, -0.14041407, 0.09968682, -0.06020597, 0.024736002, -0.00482295});
}

}  // namespace

// The third coefficient is four steps below the fit, so that rounding never gives more than 1.
Float sin(const Float& x) {
  const HalfTurns angle(x);
  const Float slope = polynomial(angle.rest * angle.rest, {1, -0.16666658, 0.008333026, -0.00019806842, 2.5994661e-06});
  return flipped(angle.rest, angle.sign) * slope;
}

Float cos(const Float& x) {
  const HalfTurns angle(x);
  return flipped(polynomial(angle.rest * angle.rest, {1, -0.49999923, 0.0416637, -0.0013853566, 2.3137982e-05}),
                 angle.sign);
}

// By quarter turns, so that the result is as good beside a pole as beside a zero.
Float tan(const Float& x) {
  const Float rounded = fma(x, 2 / pi, kRounder), count = rounded - kRounder;
  const Float rest =
      limited(fma(count, -kPiLow / 2, fma(count, -kPiMiddle / 2, fma(count, -kPiHigh / 2, x))), -1.2, 1.2);
  const Float tangent =
      rest * polynomial(rest * rest, {1, 0.33333105, 0.1334016, 0.053297956, 0.024835883, 0.0024681196, 0.009771275});
  return select((bit_cast<i32>(rounded) << 31) < 0, -1 / tangent, tangent);
}

// Past a half, asin(x) = pi/2 - 2 asin(sqrt((1 - x) / 2)).
Float asin(const Float& x) {
  const Float size = abs(x);
  const Bool is_large = size > 0.5;
  const Float square = select(is_large, fma(size, -0.5, 0.5), x * x);
  const Float angle = select(is_large, sqrt(square), size) *
                      polynomial(square, {1, 0.16666752, 0.074953094, 0.04546915, 0.024184778, 0.042158306});
  return flipped(select(is_large, fma(angle, -2, pi / 2), angle), sign_of(x));
}

Float acos(const Float& x) {
  const Float size = abs(x);
  const Float angle = sqrt(1 - size) * polynomial(size, {1.5707964, -0.2146032, 0.08903778, -0.050488662, 0.03171938,
                                                         -0.0182291, 0.0074606687, -0.0014797151});
  return select(x < 0, pi - angle, angle);
}

Float atan(const Float& x) {
  const Float size = abs(x);
  const Bool is_steep = size > 1;
  const Float angle = small_atan(select(is_steep, 1 / size, size));
  return flipped(select(is_steep, pi / 2 - angle, angle), sign_of(x));
}

Float atan2(const Float& y, const Float& x) {
  const Float rise = abs(y), run = abs(x);
  const Bool is_steep = rise > run;
  const Float ratio = select(is_steep, run, rise) / select(is_steep, rise, run);
  // Two zeros lie on an axis, and two infinities on a diagonal.
  const Float small = small_atan(select(rise == run, convert<float>(run != 0), ratio));
  const Float acute = select(is_steep, pi / 2 - small, small);
  return flipped(select(bit_cast<i32>(x) < 0, pi - acute, acute), sign_of(y));
}

}  // namespace weft::builtins::math
