#include "builtins/images/sampling_axis.h"

#include <bit>

namespace weft::builtins {
namespace {

using abi::Wrap;

/// Each of these turns a NaN into a number, or leaves that to position().
Float reduced(const SampledAxis::Modes& modes, const Float& coordinate) {
  if (modes.is_unnormalized) return coordinate;
  if (modes.wrap == Wrap::Repeat) return max(coordinate - floor(coordinate), 0);
  if (modes.wrap == Wrap::MirroredRepeat) return fma(round_even(coordinate * 0.5), -2, coordinate);
  return modes.wrap == Wrap::ClampToEdge && !modes.has_offset ? saturate(coordinate) : coordinate;
}

}  // namespace

SampledAxis::SampledAxis(const Modes& modes, const Float& coordinate)
    : modes_(modes), given_(coordinate), reduced_(reduced(modes, coordinate)) {}

Int SampledAxis::modulo(const Int& texel, const Int& period) const {
  const Float at = convert<float>(texel), length = convert<float>(period);
  return integer(fma(-floor((at + 0.5) / length), length, at));
}

Float SampledAxis::position(const Side& side, float shift) const {
  const float farthest = modes_.is_long ? 0x1p30F : 0x1p21F;
  const Float scale = modes_.is_unnormalized ? Float(1) : side.length;
  const Float texels = shift == 0 ? reduced_ * scale : fma(reduced_, scale, shift);
  return modes_.is_bounded() ? texels : clamp(texels, -farthest, farthest);
}

AxisPlace SampledAxis::linear(const Side& side) const {
  // Floats from 2^15 to 2^16 are 1 / 256 apart, so one rounding leaves a fixed-point number in their bits.
  constexpr float kOrigin = 0x1.4p15;
  const auto packed = [](const Float& fixed) { return bit_cast<float>((bit_cast<u32>(fixed) & 0xff) * 0x00800080); };
  // Past the centre of a texel at a clamped edge both taps would be that texel, so the position itself stops there.
  const auto position_from = [&](float origin) {
    if (!modes_.is_bounded() || modes_.wrap != Wrap::ClampToEdge || modes_.sees_past_edges)
      return position(side, origin - 0.5F);
    const Float from_first = max(fma(given_, side.length, origin - 0.5F), origin);
    return bit_cast<float>(min(bit_cast<i32>(from_first), bit_cast<i32>(side.length + (origin - 1))));
  };
  // Where the edges are clamped, all positions that lie further out than an offset reaches are alike.
  const auto near_level = [&] {
    const Float texels = fma(reduced_, modes_.is_unnormalized ? Float(1) : side.length, kOrigin - 0.5F);
    return smaller(larger(texels, kOrigin - 0x1p12F), kOrigin + 0x1.4p14F);
  };
  const bool stays_near_level = modes_.wrap == Wrap::ClampToEdge || modes_.wrap == Wrap::ClampToBorder ||
                                (modes_.wrap == Wrap::Repeat && !modes_.is_unnormalized);
  if (stays_near_level && !modes_.is_long && modes_.shares != Shares::Exact) {
    const Float fixed = modes_.is_bounded() ? position_from(kOrigin) : near_level();
    return {(bit_cast<i32>(fixed) >> 8) - (std::bit_cast<i32>(kOrigin) >> 8),
            modes_.shares == Shares::Packed ? packed(fixed) : fixed - floor(fixed)};
  }
  const Float exact = position_from(0);
  const Float at = modes_.shares == Shares::Exact ? exact : round_even(exact * 256) * (1.0 / 256);
  const Float share = at - floor(at);
  return {integer(floor(at)), modes_.shares == Shares::Packed ? packed(share + kOrigin) : share};
}

Int SampledAxis::nearest(const Side& side) const {
  const Int texel = integer(floor(position(side, 0)));
  return modes_.is_bounded() ? min(texel, side.last) : texel;
}

Int SampledAxis::wrapped(const Int& first, u32 step, const Side& side) const {
  const Int texel = first + step, last = side.last, size = side.size();
  // A negative number is large when it is unsigned.
  const auto up_to_last = [&](const Int& at) { return convert<i32>(min(convert<u32>(at), convert<u32>(last))); };
  const bool is_reduced = !modes_.is_unnormalized && !modes_.has_offset;
  switch (modes_.wrap) {
    case Wrap::Repeat:
      if (!is_reduced) return up_to_last(modulo(texel, size));
      return step == 0 ? up_to_last(texel) : select(first < last, texel, 0);
    case Wrap::MirroredRepeat:
      if (!is_reduced) {
        const Int at = modulo(texel, size * 2);
        return up_to_last(min(at, size + last - at));
      }
      [[fallthrough]];
    case Wrap::MirrorClampToEdge: return min(texel ^ texel >> 31, last);
    default: return clamp(texel, 0, last);
  }
}

Bool SampledAxis::is_border(const Int& texel, const Side& side) const {
  return modes_.wrap == Wrap::ClampToBorder ? unsigned_greater(texel, side.last) : Bool(false);
}

}  // namespace weft::builtins
