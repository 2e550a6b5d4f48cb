// Reads and writes single texels. One piece of code serves a format that is known, where it folds to a few
// instructions, and one that only the view tells.
#pragma once

#include "builtins/image_code.h"

namespace weft::builtins {

struct TexelPlace {
  ULong data;
  Int index;
  Bool is_inside;  ///< Where false, a read takes the texel's bits as zeros and a write does nothing.
  ir::Access access;
  ir::Flags flags = 0;
};

/// Some consecutive channels of a view. Each list has an entry for each of them.
class TexelCodec {
 public:
  enum class Usage : u8 { Sampled, Storage };

  TexelCodec(const Record<abi::TexelLayout>& layout, Usage usage, u32 first = 0, u32 count = 4)
      : layout_(layout), usage_(usage), first_(first), count_(count) {}

  UInts read_integers(const TexelPlace& place) const;
  Floats read_floats(const TexelPlace& place) const;
  void write(const TexelPlace& place, const UInts& integers) const;
  void write(const TexelPlace& place, const Floats& floats) const;

  // A filter works on unscaled values, and scales only their weighted sum.
  Floats read_unscaled(const TexelPlace& place) const;
  Floats unscaled_border(const UInt& border) const;
  Floats scale(const Floats& unscaled) const;

  UInts integer_border(const UInt& border) const;
  /// Whether the format is unsigned and normalised.
  Bool is_unorm() const { return is(ir::Encoding::Unorm); }
  u32 count() const { return count_; }

 private:
  using Channel = Record<abi::Channel>;

  Bool is(ir::Encoding encoding) const { return layout_.has(layout_->encoding, encoding); }
  Channel channel(u32 i) const { return layout_.part(layout_->channels[first_ + i]); }
  template <class Make>
  auto each_channel(Make make) const;
  template <class Use>
  auto with_quick_layouts(Use use) const;

  UInts load_words(const TexelPlace& place) const;
  UInts codes_in(const UInts& words) const;
  Floats decode(const TexelPlace& place) const;
  Floats decode_sampled(const UInts& words, const UInts& codes) const;
  UInts encode(const Floats& floats) const;
  UInts store_codes(const TexelPlace& place, const UInts& codes) const;

  Record<abi::TexelLayout> layout_;
  Usage usage_;
  u32 first_, count_;
};

}  // namespace weft::builtins
