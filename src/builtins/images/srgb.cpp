#include "builtins/images/srgb.h"

#include "builtins/images/image_code.h"
#include "builtins/math/float_format.h"

namespace weft::builtins {

Float srgb_code_to_linear(const Float& code) {
  // The fit is to the code over 255.
  constexpr double kUnit = 1.0 / 255, kSquare = kUnit * kUnit, kFourth = kSquare * kSquare;
  const Float curve =
      polynomial(code, {0.000888587555, 0.0337686902 * kUnit, 0.508912289 * kSquare, 0.705761095 * kSquare * kUnit,
                        -0.36265277 * kFourth, 0.113665488 * kFourth * kUnit});
  return select(code <= 10, code * (kUnit / 12.92), smaller(curve, 1));
}

Float linear_to_srgb_code(const Float& linear) {
  const Float curve = polynomial(
      sqrt(linear), {-10.7694338, 401.699471, -484.400705, 994.200591, -1275.94669, 871.859198, -241.680346});
  return select(linear <= 0.0031308, linear * (12.92 * 255), curve);
}

}  // namespace weft::builtins
