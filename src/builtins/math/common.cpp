// Built-ins that work component by component.
#include <numbers>

#include "builtins/call.h"

namespace weft::builtins {
namespace {

template <class V>
Scalars clamp_as(const Call& call) {
  const Operands in(call);
  return in.each([&](size_t i) { return clamp(in.scalar<V>(0, i), in.scalar<V>(1, i), in.scalar<V>(2, i)); });
}

template <class Function>
Scalars map_reals(const Call& call, Function function) {
  const Operands in(call);
  return in.each([&](size_t i) { return function(in.scalar(0, i)); });
}

Real whole_power(const Real& x, u32 exponent) {
  if (exponent == 1) return x;
  const Real root = whole_power(x, exponent / 2);
  return exponent % 2 == 0 ? root * root : root * root * x;
}

Scalars joined(Scalars first, const Scalars& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Scalars radians(const Call& call) {
  return map_reals(call, [](const Real& x) { return x * (std::numbers::pi / 180); });
}

Scalars degrees(const Call& call) {
  return map_reals(call, [](const Real& x) { return x * (180 / std::numbers::pi); });
}

Scalars fclamp(const Call& call) { return clamp_as<Real>(call); }
Scalars sclamp(const Call& call) { return clamp_as<lang::SignedBits>(call); }
Scalars uclamp(const Call& call) { return clamp_as<lang::Bits>(call); }

// Unlike x + t * (y - x), this is exact at both ends.
Scalars mix(const Call& call) {
  const Operands in(call);
  return in.each([&](size_t i) {
    const Real t = in.scalar(2, i);
    return in.multiply_add(in.scalar(1, i), t, in.scalar(0, i) * (1 - t));
  });
}

Scalars step(const Call& call) {
  const Operands in(call);
  return in.each([&](size_t i) { return jit::step(in.scalar(0, i), in.scalar(1, i)); });
}

Scalars smoothstep(const Call& call) {
  const Operands in(call);
  return in.each([&](size_t i) {
    const Real low = in.scalar(0, i), offset = in.scalar(2, i) - low;
    const Real t = clamp(offset / (in.scalar(1, i) - low), 0, 1), square = t * t;
    return square * in.multiply_add(t, -2, 3);
  });
}

// This changes the last bits, so like fusing it is decided here, from the expression as written.
Scalars pow(const Call& call) {
  constexpr double kLargestMultipliedOut = 256;
  const Operands in(call);
  return in.each([&](size_t i) {
    const Real x = in.scalar(0, i), y = in.scalar(1, i);
    const std::optional<u64> bits = call.builder.function().constant(lang::unwrap(y));
    const double exponent = bits ? ir::float_value(lang::type_of<Real>(), *bits) : 0;
    const bool is_small = exponent >= 1 && exponent <= kLargestMultipliedOut && exponent == static_cast<u32>(exponent);
    return is_small && in.fuses() && lang::width() == 32 ? whole_power(x, static_cast<u32>(exponent))
                                                         : lang::emit<Real>(ir::Op::Fpow, x, y);
  });
}

Scalars is_nan(const Call& call) {
  return map_reals(call, [](const Real& x) { return x != x; });  // NOLINT(misc-redundant-expression): true of NaN
}

Scalars is_inf(const Call& call) {
  return map_reals(call, [](const Real& x) { return jit::is_inf(x); });
}

// The fraction has the sign of x even where it is zero, as it is for an infinity.
Scalars modf(const Call& call) {
  const Scalars fractions = map_reals(call, [](const Real& x) {
    const Real zero = clamp(x, -1, 1) * 0, whole = trunc(x);
    return select(x == whole, zero, x - whole);
  });
  return joined(fractions, map_reals(call, [](const Real& x) { return trunc(x); }));
}

Scalars frexp(const Call& call) {
  const Scalars significands = map_reals(call, [](const Real& x) { return frexp_significand(x); });
  return joined(significands, map_reals(call, [](const Real& x) { return frexp_exponent(x); }));
}

}  // namespace weft::builtins
