#include "builtins/images/texel.h"

#include "builtins/math/float_format.h"

namespace weft::builtins {
namespace {

using image::Encoding;

// Each size of texel has its own access, so that the vectoriser sees a constant stride.
ir::Access sized(const TexelPlace& place, u32 texel_bytes) {
  ir::Access access = place.access;
  access.bytes = std::min(texel_bytes, 4U);
  return access;
}

UInt load_word(const TexelPlace& place, u32 texel_bytes, const Int& offset = 0) {
  return lang::load_at<UInt>(place.data, place.index * texel_bytes + offset, place.is_inside, sized(place, texel_bytes),
                             place.flags);
}

UInts store_words(const TexelPlace& place, u32 texel_bytes, const UInts& words) {
  for (u32 i = 0; i < words.size(); ++i)
    lang::store_at(place.data, place.index * texel_bytes + 4 * i, place.is_inside, words[i], sized(place, texel_bytes),
                   place.flags);
  return {};
}

/// `use(bytes)` for the one of 4, 2 and 1 that `bytes` is.
template <class Use>
UInts with_small_size(const UInt& bytes, Use use) {
  return branch(
      bytes == 4, [&] { return use(4); },
      [&] {
        return branch(
            bytes == 2, [&] { return use(2); }, [&] { return use(1); });
      });
}

Int with_sign(const UInt& code, const UInt& sign) { return convert<i32>((code ^ sign) - sign); }
Float code_as_float(const UInt& code) { return convert<float>(convert<i32>(code)); }
// The sum leaves the nearest integer in its low 16 bits, with its sign.
UInt nearest_code(const Float& value) { return bit_cast<u32>(value + kRounder); }

Float divide(const Float& code, const Float& divisor) {
  const std::optional<u64> bits = known(divisor);
  if (!bits) return code / divisor;
  const double largest = float_value(ir::Type::F32, *bits);
  return largest == 1 ? code : divided_exactly(code, largest);
}

// Five bits of exponent as in a half, and no sign.
UInt encode_ufloat(const Float& value, const UInt& mask, const UInt& half_shift) {
  const UInt infinity = UInt(0x7c00) >> half_shift;
  const UInt rebiased = bit_cast<u32>(select(value > 0, value, 0) * 0x1p-112);
  const UInt finite = min((rebiased + (UInt(1 << 12) << half_shift)) >> (half_shift + 13), infinity - 1);
  return select(is_nan(value), mask, select(value == kInfinity, infinity, finite));
}

}  // namespace

template <class Make>
auto TexelCodec::each_channel(Make make) const {
  using V = decltype(make(0U, channel(0)));
  return tabulate(4, [&](u32 i) {
    const Channel one = channel(i);
    return one.is_known() && one->mask == 0 ? V(0) : make(i, one);
  });
}

template <class Use>
auto TexelCodec::with_quick_layouts(Use use) const {
  if (layout_.is_known()) return use(*this);
  static const abi::TexelLayout rgba8 = texel_layout(*image::find_format("rgba8"));
  static const abi::TexelLayout rgba32f = texel_layout(*image::find_format("rgba32f"));
  const auto quick_or = [&](const abi::TexelLayout& quick, auto otherwise) {
    return branch(
        layout_.has(layout_->quick, quick.quick), [&] { return use(TexelCodec(HostStruct(quick), usage_)); },
        otherwise);
  };
  return quick_or(rgba8, [&] { return quick_or(rgba32f, [&] { return use(*this); }); });
}

/// The word that holds each channel.
UInts TexelCodec::load_words(const TexelPlace& place) const {
  const UInt bytes = layout_(layout_->bytes);
  const auto of_two = [&] {
    const UInts both{load_word(place, 8), load_word(place, 8, 4)};
    return each_channel([&](u32, const Channel& one) { return select(one(one->word) == 0, both[0], both[1]); });
  };
  const auto of_more = [&](u32 size) {
    return each_channel([&](u32, const Channel& one) { return load_word(place, size, one.number(one->word)); });
  };
  // Only a texel buffer, which is read as sampled, can have three words.
  const auto of_three_or_four = [&] {
    return branch(
        usage_ == Usage::Storage ? Bool(true) : bytes == 16, [&] { return of_more(16); }, [&] { return of_more(12); });
  };
  return branch(
      bytes <= 4,
      [&] { return UInts(4, with_small_size(bytes, [&](u32 size) { return UInts{load_word(place, size)}; })[0]); },
      [&] { return branch(bytes == 8, of_two, of_three_or_four); });
}

UInts TexelCodec::codes_in(const UInts& words) const {
  return each_channel([&](u32 i, const Channel& one) { return words[i] >> one(one->shift) & one(one->mask); });
}

UInts TexelCodec::read_integers(const TexelPlace& place) const {
  const UInts codes = codes_in(load_words(place));
  return tabulate(4, [&](u32 i) {
    const Channel one = channel(i);
    return convert<u32>(with_sign(codes[i], one(one->sign))) | one(one->constant);
  });
}

Floats TexelCodec::decode(const TexelPlace& place) const {
  const UInts words = load_words(place);
  const UInts codes = codes_in(words);
  const auto unorm = [&] { return each_channel([&](u32 i, const Channel&) { return code_as_float(codes[i]); }); };
  const auto floats = [&] { return each_channel([&](u32 i, const Channel&) { return bit_cast<float>(codes[i]); }); };
  const auto small_floats = [&] {
    return each_channel([&](u32 i, const Channel& one) {
      return lang::emit<Float>(ir::Op::UnpackHalf, codes[i] << one(one->half_shift));
    });
  };
  const auto snorm = [&] {
    return each_channel([&](u32 i, const Channel& one) {
      return max(convert<float>(with_sign(codes[i], one(one->sign))), -one(one->divisor));
    });
  };
  const auto rare = [&] {
    if (usage_ == Usage::Storage) return snorm();
    return branch(is(Encoding::Snorm), snorm, [&] { return decode_sampled(words, codes); });
  };
  return branch(is_unorm(), unorm, [&] {
    return branch(is(Encoding::Float32), floats,
                  [&] { return branch(is(Encoding::Float16) || is(Encoding::Ufloat), small_floats, rare); });
  });
}

/// The encodings that no storage image has.
Floats TexelCodec::decode_sampled(const UInts& words, const UInts& codes) const {
  const auto srgb = [&] {
    return each_channel([&](u32 i, const Channel& one) {
      return lang::load_at<Float>(one(one->table), convert<i32>((codes[i] & 255) * 4), true, {ir::Space::Constant},
                                  ir::kInvariant);
    });
  };
  const auto shared_exponent = [&] {
    const Float unit = bit_cast<float>(((words[0] >> 27) + (127 - 15 - 9)) << 23);
    return each_channel([&](u32 i, const Channel&) { return code_as_float(codes[i]) * unit; });
  };
  return branch(is(Encoding::Srgb), srgb, shared_exponent);
}

Floats TexelCodec::read_floats(const TexelPlace& place) const {
  return with_quick_layouts([&](const TexelCodec& codec) { return codec.scale(codec.decode(place)); });
}

Floats TexelCodec::scale(const Floats& unscaled) const {
  return tabulate(4, [&](u32 i) {
    const Channel one = channel(i);
    return bit_cast<float>(bit_cast<u32>(divide(unscaled[i], one(one->divisor))) | one(one->constant));
  });
}

UInts TexelCodec::encode(const Floats& floats) const {
  const auto by = [&](auto encode_one) {
    return
        [&, encode_one] { return each_channel([&](u32 i, const Channel& one) { return encode_one(floats[i], one); }); };
  };
  const auto unorm =
      by([](const Float& x, const Channel& one) { return nearest_code(saturate(x) * one(one->divisor)); });
  const auto snorm = by([](const Float& x, const Channel& one) {
    return nearest_code((saturate(x) - saturate(-x)) * one(one->divisor));
  });
  const auto whole = by([](const Float& x, const Channel&) { return bit_cast<u32>(x); });
  const auto half = by([](const Float& x, const Channel&) { return lang::emit<UInt>(ir::Op::PackHalf, x); });
  const auto ufloat =
      by([](const Float& x, const Channel& one) { return encode_ufloat(x, one(one->mask), one(one->half_shift)); });
  return branch(is_unorm(), unorm, [&] {
    return branch(is(Encoding::Float32), whole, [&] {
      return branch(is(Encoding::Float16), half, [&] { return branch(is(Encoding::Snorm), snorm, ufloat); });
    });
  });
}

/// Gives no values, so that it can be the arm of a branch.
UInts TexelCodec::store_codes(const TexelPlace& place, const UInts& codes) const {
  const UInts fields =
      each_channel([&](u32 i, const Channel& one) { return (codes[i] & one(one->mask)) << one(one->shift); });
  const UInt bytes = layout_(layout_->bytes);
  const auto in_one = [&] {
    const UInt word = fields[0] | fields[1] | fields[2] | fields[3];
    return with_small_size(bytes, [&](u32 size) { return store_words(place, size, {word}); });
  };
  // Texels of 8 bytes are RGBA16 or RG32, so only green has two places.
  const auto in_two = [&] {
    const Channel green = channel(1);
    const Bool is_low = green(green->word) == 0;
    return store_words(place, 8,
                       {fields[0] | select(is_low, fields[1], 0), select(is_low, fields[2] | fields[3], fields[1])});
  };
  return branch(bytes <= 4, in_one,
                [&] { return branch(bytes == 8, in_two, [&] { return store_words(place, 16, codes); }); });
}

void TexelCodec::write(const TexelPlace& place, const Floats& floats) const {
  with_quick_layouts([&](const TexelCodec& codec) { return codec.store_codes(place, codec.encode(floats)); });
}

void TexelCodec::write(const TexelPlace& place, const UInts& integers) const {
  const auto clamp_signed = [&] {
    return each_channel([&](u32 i, const Channel& one) {
      const Int sign = one.number(one->sign);
      return convert<u32>(clamp(convert<i32>(integers[i]), -sign, sign - 1));
    });
  };
  const auto clamp_unsigned = [&] {
    return each_channel([&](u32 i, const Channel& one) { return min(integers[i], one(one->mask)); });
  };
  store_codes(place, branch(is(Encoding::Sint), clamp_signed, clamp_unsigned));
}

}  // namespace weft::builtins
