// The specification leaves rounding open, so the reference works out the range of results that it allows.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "graphics/state.h"

namespace weft::graphics::oracle {

/// Ordered, so that "and" is the lesser.
enum class Verdict : u8 { No, Maybe, Yes };

inline Verdict operator&(Verdict a, Verdict b) { return a < b ? a : b; }
inline Verdict certainly(bool holds) { return holds ? Verdict::Yes : Verdict::No; }

struct Interval {
  Interval(double exact = 0) : low(exact), high(exact) {}
  Interval(double least, double most) : low(least), high(most) {}

  Interval widened(double by) const { return {low - by, high + by}; }
  Interval clamped(double least, double most) const {
    return {std::clamp(low, least, most), std::clamp(high, least, most)};
  }
  double magnitude() const { return std::max(-low, high); }
  /// Whether it is too large, or too near a division by zero, to say anything about.
  bool is_wild() const { return !(low > -1e3 && high < 1e3); }

  double low, high;
};

using Color = std::array<Interval, 4>;

inline Interval operator+(Interval a, Interval b) { return {a.low + b.low, a.high + b.high}; }
inline Interval operator-(Interval a, Interval b) { return {a.low - b.high, a.high - b.low}; }
inline Interval operator*(Interval a, Interval b) {
  const auto [least, most] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {least, most};
}
inline Interval lesser(Interval a, Interval b) { return {std::min(a.low, b.low), std::min(a.high, b.high)}; }
inline Interval greater(Interval a, Interval b) { return {std::max(a.low, b.low), std::max(a.high, b.high)}; }
inline Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

inline Verdict holds(Interval a, Compare compare, Interval b) {
  // A comparison's number has a bit for each of less, equal and greater.
  const u32 possible =
      (a.low < b.high ? 1 : 0) | (a.low <= b.high && b.low <= a.high ? 2 : 0) | (a.high > b.low ? 4 : 0);
  const u32 passing = possible & static_cast<u32>(compare);
  if (passing == 0) return Verdict::No;
  return passing == possible ? Verdict::Yes : Verdict::Maybe;
}

/// A few roundings of a float near 1.
inline constexpr double kRounding = 0x1p-21;

}  // namespace weft::graphics::oracle
