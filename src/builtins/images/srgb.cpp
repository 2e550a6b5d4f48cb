#include "builtins/images/srgb.h"

#include <cmath>
#include <optional>

#include "builtins/images/image_code.h"

namespace weft::builtins {
namespace {

/// The polynomial at `x * scale`. The highest power comes first.
Float scaled_polynomial(const Float& x, double scale, std::initializer_list<double> coefficients) {
  std::optional<Float> sum;
  auto power = static_cast<double>(coefficients.size());
  for (const double coefficient : coefficients) {
    const auto term = static_cast<float>(coefficient * std::pow(scale, --power));
    sum.emplace(sum ? fma(*sum, x, term) : Float(term));
  }
  return *sum;
}

}  // namespace

Float srgb_code_to_linear(const Float& code) {
  const Float curve = scaled_polynomial(
      code, 1.0 / 255, {0.113665488, -0.36265277, 0.705761095, 0.508912289, 0.0337686902, 0.000888587555});
  return select(code <= 10, code * (1 / (12.92 * 255)), smaller(curve, 1));
}

Float linear_to_srgb_code(const Float& linear) {
  const Float curve = scaled_polynomial(
      sqrt(linear), 1, {-241.680346, 871.859198, -1275.94669, 994.200591, -484.400705, 401.699471, -10.7694338});
  return select(linear <= 0.0031308, linear * (12.92 * 255), curve);
}

}  // namespace weft::builtins
