// Reads and writes single texels in line. One piece of code serves a format that the shader names, where it folds to a
// few instructions, and one that only the view tells.
#pragma once

#include "builtins/images/image_code.h"

namespace weft::builtins {

struct TexelPlace {
  ULong data;
  Int index;
  Bool is_inside;  ///< Where false, a read takes the texel's bits as zeros and a write does nothing.
  ir::Access access;
  ir::Flags flags = 0;
};

/// Each list has an entry for each of a view's four channels.
class TexelCodec {
 public:
  enum class Usage : u8 { Sampled, Storage };

  TexelCodec(const HostStruct<abi::TexelLayout>& layout, Usage usage) : layout_(layout), usage_(usage) {}

  UInts read_integers(const TexelPlace& place) const;
  Floats read_floats(const TexelPlace& place) const;
  void write(const TexelPlace& place, const UInts& integers) const;
  void write(const TexelPlace& place, const Floats& floats) const;

 private:
  using Channel = HostStruct<abi::Channel>;

  Bool is(image::Encoding encoding) const { return layout_.has(layout_->encoding, encoding); }
  Bool is_unorm() const { return is(image::Encoding::Unorm); }
  Channel channel(u32 i) const { return layout_.part(layout_->channels[i]); }
  template <class Make>
  auto each_channel(Make make) const;
  template <class Use>
  auto with_quick_layouts(Use use) const;

  UInts load_words(const TexelPlace& place) const;
  UInts codes_in(const UInts& words) const;
  Floats decode(const TexelPlace& place) const;
  Floats decode_sampled(const UInts& words, const UInts& codes) const;
  Floats scale(const Floats& unscaled) const;
  UInts encode(const Floats& floats) const;
  UInts store_codes(const TexelPlace& place, const UInts& codes) const;

  HostStruct<abi::TexelLayout> layout_;
  Usage usage_;
};

}  // namespace weft::builtins
