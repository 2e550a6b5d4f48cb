// From "Precision of GLSL.std.450 Instructions" in the Vulkan specification.
#include "measure/bounds.h"

#include <algorithm>
#include <numbers>

#include "builtins/math/float_format.h"

namespace weft::measure {
namespace {

using ir::Op;
using std::numbers::pi;

double by_type(ir::Type type, double single, double half) { return type == ir::Type::F32 ? single : half; }

double two_ulp(const Point& at) { return 2 * ulp(at.type, at.exact); }
double for_sine(const Point& at) { return by_type(at.type, 0x1p-11, 0x1p-7); }
double for_tangent(const Point& at) { return for_sine(at) * std::max(1.0, std::abs(at.exact)); }
double for_arc(const Point& at) { return by_type(at.type, 4096, 5) * ulp(at.type, at.exact); }
double for_exp(const Point& at) { return (by_type(at.type, 3, 1) + 2 * std::abs(at.x)) * ulp(at.type, at.exact); }

double for_log(const Point& at) {
  return at.x >= 0.5 && at.x <= 2 ? by_type(at.type, 0x1p-21, 0x1p-7) : 3 * ulp(at.type, at.exact);
}

// exp2(y * log2(x))
double for_pow(const Point& at) {
  const double base = std::abs(at.x), logarithm = std::log2(base);
  const double spread = std::abs(at.y) * for_log({at.type, base, 0, logarithm}) * std::numbers::ln2;
  return for_exp({at.type, at.y * logarithm, 0, at.exact}) + std::abs(at.exact) * spread;
}

// (exp(x) +- exp(-x)) / 2
double for_sinh(const Point& at) {
  const auto term = [&](double x) { return for_exp({at.type, x, 0, std::exp(x) / 2}); };
  return term(at.x) + term(-at.x) + ulp(at.type, at.exact) / 2;
}

// sinh(x) / cosh(x). Past 10 the share of the exponentials only grows, until they overflow.
double for_tanh(const Point& at) {
  const double x = std::min(std::abs(at.x), 10.0);
  return 2.5 * ulp(at.type, at.exact) + for_sinh({at.type, x, 0, std::sinh(x)}) / std::cosh(x);
}

// log(u) for asinh and acosh, and log(u) / 2 for atanh. A root or a division leaves u at least 1.5 ULP out.
template <int kDivisor>
double for_area(const Point& at) {
  const double logarithm = kDivisor * std::abs(at.exact);
  return (for_log({at.type, std::exp(logarithm), 0, logarithm}) + 1.5 * ulp(at.type, 1)) / kDivisor;
}

template <double (*kFunction)(double)>
double of_x(double x, double /*y*/) {
  return kFunction(x);
}

double reciprocal_root(double x) { return 1 / std::sqrt(x); }

// GLSL leaves a negative base undefined. Weft follows C, except that it has no root of -infinity.
double power(double x, double y) { return x == -HUGE_VAL && y != std::trunc(y) ? NAN : std::pow(x, y); }

constexpr Bound kBounds[] = {
    {"inversesqrt", Op::Frsq, of_x<reciprocal_root>, two_ulp},
    {"exp", Op::Fexp, of_x<::exp>, for_exp},
    {"exp2", Op::Fexp2, of_x<::exp2>, for_exp},
    {"log", Op::Flog, of_x<::log>, for_log},
    {"log2", Op::Flog2, of_x<::log2>, for_log},
    {"pow", Op::Fpow, power, for_pow},
    {"sin", Op::Fsin, of_x<::sin>, for_sine, pi, true},
    {"cos", Op::Fcos, of_x<::cos>, for_sine, pi, true},
    {"tan", Op::Ftan, of_x<::tan>, for_tangent, pi},
    // Vulkan promises nothing past pi. Weft holds itself to the same bound.
    {"sin", Op::Fsin, of_x<::sin>, for_sine, 0x1p20, true},
    {"cos", Op::Fcos, of_x<::cos>, for_sine, 0x1p20, true},
    {"tan", Op::Ftan, of_x<::tan>, for_tangent, 0x1p16},
    {"asin", Op::Fasin, of_x<::asin>, for_arc},
    {"acos", Op::Facos, of_x<::acos>, for_arc},
    {"atan", Op::Fatan, of_x<::atan>, for_arc},
    {"atan2", Op::Fatan2, ::atan2, for_arc},
    {"sinh", Op::Fsinh, of_x<::sinh>, for_sinh},
    {"cosh", Op::Fcosh, of_x<::cosh>, for_sinh},
    {"tanh", Op::Ftanh, of_x<::tanh>, for_tanh},
    {"asinh", Op::Fasinh, of_x<::asinh>, for_area<1>},
    {"acosh", Op::Facosh, of_x<::acosh>, for_area<1>},
    {"atanh", Op::Fatanh, of_x<::atanh>, for_area<2>},
};

}  // namespace

double ulp(ir::Type type, double value) {
  const builtins::FloatFormat format(bit_width(type));
  // At a power of two it is the smaller gap.
  const int exponent = std::ilogb(std::nextafter(std::abs(value), 0));
  return std::ldexp(1.0, std::clamp(exponent, 1 - format.bias, format.bias) - format.fraction_bits);
}

std::span<const Bound> bounds() { return kBounds; }

}  // namespace weft::measure
