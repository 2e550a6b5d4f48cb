// From a coordinate to the texels along one axis of a level.
//
// With 4 texels that repeat, the coordinate 2.95 is reduced to 0.95, which is the position 0.95 * 4 - 0.5 = 3.3. So the
// first tap is texel 3, and the second, which has a share of 0.3 (rounded to 77 / 256), wraps to texel 0.
#pragma once

#include "builtins/images/image_code.h"

namespace weft::builtins {

/// A level's size along one axis, in the forms that are needed of it.
struct Side {
  Int last;
  Float length;

  Int size() const { return last + 1; }
};

/// The form of a texel's weight.
enum class Shares : u8 {
  Exact,
  Rounded,  ///< To 8 bits, which makes their products and sums exact.
  Packed,   ///< Rounded, and then as `mix_2x16` takes it, in a float's bits.
};

/// The texel at or before a sample, not yet wrapped, and the weight of the one after it.
struct AxisPlace {
  Int first;
  Float share;
};

class SampledAxis {
 public:
  struct Modes {
    abi::Wrap wrap;
    bool is_unnormalized;
    bool has_offset;
    Shares shares;
    bool sees_past_edges;  ///< Even clamped ones: it gathers, or goes on to the next face of a cube.
    abi::Margin margin;
    bool is_long;  ///< Too long for a position and its fraction to share the low bits of a float.

    /// Whether the coordinate comes to lie from 0 to 1, and no tap more than one texel outside.
    bool is_bounded() const {
      return (wrap == abi::Wrap::Repeat || wrap == abi::Wrap::ClampToEdge) && !is_unnormalized && !has_offset;
    }
    /// Whether the second tap can always follow the first in memory.
    bool has_no_edge() const {
      return is_bounded() && margin >= (wrap == abi::Wrap::Repeat ? abi::Margin::Repeating : abi::Margin::Readable);
    }
  };

  /// Does the part of wrapping that is the same at every level.
  SampledAxis(const Modes& modes, const Float& coordinate);

  AxisPlace linear(const Side& side) const;
  /// The texel that holds the sample, not yet wrapped.
  Int nearest(const Side& side) const;

  /// A texel of the level, whatever the coordinate was. `step` is 0 for a place's first texel, and 1 for the next.
  Int wrapped(const Int& first, u32 step, const Side& side) const;
  Int wrapped_nearest(const Int& texel, const Side& side) const {
    return modes_.is_bounded() ? texel : wrapped(texel, 0, side);
  }
  /// A place's first texel, where both lie together in memory.
  Int first_of_pair(const Int& first, const Side& side) const {
    return modes_.has_no_edge() && modes_.wrap == abi::Wrap::Repeat ? wrapped(first, 0, side) : first;
  }
  Bool is_border(const Int& texel, const Side& side) const;

 private:
  Float position(const Side& side, float shift) const;
  Int integer(const Float& whole) const { return modes_.is_long ? convert<i32>(whole) : small_integer(whole); }
  Int modulo(const Int& texel, const Int& period) const;

  Modes modes_;
  Float given_, reduced_;
};

}  // namespace weft::builtins
