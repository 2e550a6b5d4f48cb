// Reads texels of a format that is known. A tap is one texel that a filter reads.
//
// A filter works on *values*, and only its result is scaled and swizzled into the four channels that the shader sees.
// Mostly a value is one component as a float, unscaled: an 8-bit green is its code times 256, just as it lies in the
// word. A *packed* value holds two components in its halves, in fixed point, which halves the arithmetic:
//
//   texel  a b g r     values  b << 6, r << 6   and   a << 6, g << 6
#pragma once

#include "builtins/images/image_code.h"
#include "builtins/images/routine.h"

namespace weft::builtins {

class TapReader {
 public:
  /// Reads only the components behind the channels that have a bit in `wanted`.
  TapReader(const RoutineClass& routine, u32 wanted);

  u32 word_count() const { return (format_.bytes + 3) / 4; }
  u32 value_count() const { return is_packed_ ? pairs_.size() : components_.size(); }
  bool is_packed() const { return is_packed_; }
  /// Whether a component can be infinite or NaN.
  bool has_infinities() const;

  /// The bytes in so many texels.
  Int offset_of(const Int& texels) const { return texels * format_.bytes; }
  /// The address that is `texels` past `base`.
  ULong moved(const ULong& base, const Int& texels) const;
  /// The words of a texel.
  UInts load(const ULong& base, const Int& offset) const;
  /// The same by the texel's number, and quicker where the lanes read a row, or pixels read the texels under them.
  UInts load_nearby(const ULong& base, const Int& index, const Int& row_pitch) const;
  /// Those of a texel and then of its right neighbour, in one access where they fit.
  UInts load_pair(const ULong& base, const Int& offset) const;
  /// A half for each lane, from one place onwards.
  static Float load_half_each(const ULong& base, const Int& offset);
  /// The values among the four halves of a texel.
  Floats wanted_of(std::span<const Float> halves) const;
  static UInts or_zeros(const Bool& keeps, const UInts& words);

  /// The bits of an integer, or of a packed value, are in a float.
  Floats decode(const UInts& words) const;
  Floats border(abi::Border border, const HostStruct<abi::Sampler>& sampler) const;
  /// Component `i` of those that are read, in the shader's units.
  Float scaled(u32 i, const Floats& values) const;
  /// Those that were not wanted mean nothing.
  Floats swizzle(const Floats& scaled) const;
  Floats channels(const Floats& values) const;

 private:
  /// Where a component lies among the packed values of a whole texel.
  struct Packing {
    u32 pair, half, unit;
  };
  Packing packing_of(u32 component) const;
  UInts load_bytes(const ULong& base, const Int& offset, u32 bytes) const;
  image::Encoding encoding_of(u32 component) const;
  Float decode_component(u32 component, const UInts& words) const;
  Float border_component(u32 component, abi::Border border, const HostStruct<abi::Sampler>& sampler) const;
  /// The unscaled value that stands for 1.
  double unit_of(u32 component) const;

  const image::Format& format_;
  image::Swizzles swizzles_;
  bool is_packed_;
  bool is_filtered_;
  bool shares_loads_;
  std::vector<u32> components_, pairs_;
};

}  // namespace weft::builtins
