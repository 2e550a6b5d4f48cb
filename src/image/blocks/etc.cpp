// ETC2 and EAC. A block's texels are numbered column by column.
#include "image/blocks/codecs.h"

namespace weft::image {
namespace {

using EtcColor = std::array<i32, 3>;

class EtcBlock {
 public:
  /// In the format with punch-through alpha, the bit that would allow two separate colours says whether all is opaque.
  EtcBlock(u64 block, bool has_punchthrough)
      : block_(block),
        is_opaque_(!has_punchthrough || bits(33, 1) != 0),
        has_delta_(has_punchthrough || bits(33, 1) != 0) {}

  Square<Rgba8> decode() const {
    if (!has_delta_)
      return halves(
          {widened({bits(60, 4), bits(52, 4), bits(44, 4)}, 4), widened({bits(56, 4), bits(48, 4), bits(40, 4)}, 4)});
    EtcColor base{}, other{};
    for (u32 c = 0; c < 3; ++c) {
      base[c] = bits(59 - 8 * c, 5);
      other[c] = base[c] + sign_extended(bits(56 - 8 * c, 3), 3);
      // A sum that ETC1 forbids picks one of the modes that ETC2 adds.
      if (other[c] < 0 || other[c] > 31) return c == 0 ? t_mode() : c == 1 ? h_mode() : planar();
    }
    return halves({widened(base, 5), widened(other, 5)});
  }

 private:
  static constexpr i32 kDistances[] = {3, 6, 11, 16, 23, 32, 41, 64};

  i32 bits(u32 lowest, u32 count) const { return static_cast<i32>(block_ >> lowest & ((1U << count) - 1)); }
  static EtcColor widened(EtcColor color, u32 from) {
    for (i32& component : color) component = static_cast<i32>(replicated(component, from, 8));
    return color;
  }
  static Rgba8 moved(const EtcColor& color, i32 by) {
    return {clamped_byte(color[0] + by), clamped_byte(color[1] + by), clamped_byte(color[2] + by), 255};
  }

  /// `color_of(x, y, index)` for each texel that is not transparent.
  template <class ColorOf>
  Square<Rgba8> indexed(ColorOf color_of) const {
    Square<Rgba8> texels{};
    for (u32 i = 0; i < 16; ++i)
      if (const u32 index = bits(16 + i, 1) * 2 + bits(i, 1); is_opaque_ || index != 2)
        texels[i % 4 * 4 + i / 4] = color_of(i / 4, i % 4, index);
    return texels;
  }

  Square<Rgba8> halves(const std::array<EtcColor, 2>& colors) const {
    constexpr i32 kModifiers[8][2] = {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    return indexed([&](u32 x, u32 y, u32 index) {
      const u32 half = (bits(32, 1) != 0 ? y : x) / 2;
      const i32 size = is_opaque_ || index != 0 ? kModifiers[bits(37 - 3 * half, 3)][index % 2] : 0;
      return moved(colors[half], index < 2 ? size : -size);
    });
  }

  Square<Rgba8> painted(const std::array<Rgba8, 4>& paints) const {
    return indexed([&](u32, u32, u32 index) { return paints[index]; });
  }

  Square<Rgba8> t_mode() const {
    const EtcColor first = widened({bits(59, 2) << 2 | bits(56, 2), bits(52, 4), bits(48, 4)}, 4);
    const EtcColor second = widened({bits(44, 4), bits(40, 4), bits(36, 4)}, 4);
    const i32 distance = kDistances[bits(34, 2) << 1 | bits(32, 1)];
    return painted({moved(first, 0), moved(second, distance), moved(second, 0), moved(second, -distance)});
  }

  Square<Rgba8> h_mode() const {
    const EtcColor first = widened({bits(59, 4), bits(56, 3) << 1 | bits(52, 1), bits(51, 1) << 3 | bits(47, 3)}, 4);
    const EtcColor second = widened({bits(43, 4), bits(39, 4), bits(35, 4)}, 4);
    const i32 distance = kDistances[bits(34, 1) << 2 | bits(32, 1) << 1 | (first >= second ? 1 : 0)];
    return painted(
        {moved(first, distance), moved(first, -distance), moved(second, distance), moved(second, -distance)});
  }

  Square<Rgba8> planar() const {
    const auto corner = [](i32 red, i32 green, i32 blue) {
      return EtcColor{red << 2 | red >> 4, green << 1 | green >> 6, blue << 2 | blue >> 4};
    };
    const EtcColor origin =
        corner(bits(57, 6), bits(56, 1) << 6 | bits(49, 6), bits(48, 1) << 5 | bits(43, 2) << 3 | bits(39, 3));
    const EtcColor right = corner(bits(34, 5) << 1 | bits(32, 1), bits(25, 7), bits(19, 6));
    const EtcColor below = corner(bits(13, 6), bits(6, 7), bits(0, 6));
    Square<Rgba8> texels{};
    for (i32 i = 0; i < 16; ++i) {
      for (u32 c = 0; c < 3; ++c)
        texels[i][c] =
            clamped_byte((i % 4 * (right[c] - origin[c]) + i / 4 * (below[c] - origin[c]) + 4 * origin[c] + 2) >> 2);
      texels[i][3] = 255;
    }
    return texels;
  }

  u64 block_;
  bool is_opaque_;
  bool has_delta_;
};

/// `value_of(modifier, multiplier)` for each texel.
template <class T, class ValueOf>
Square<T> modified(u64 block, ValueOf value_of) {
  // Indices 0 to 3 take these away, and 4 to 7 add one less.
  constexpr i32 kModifiers[16][4] = {{3, 6, 9, 15}, {3, 7, 10, 13}, {2, 5, 8, 13}, {2, 4, 6, 13},
                                     {3, 6, 8, 12}, {3, 7, 9, 11},  {4, 7, 8, 11}, {3, 5, 8, 11},
                                     {2, 6, 8, 10}, {2, 5, 8, 10},  {2, 4, 8, 10}, {2, 5, 7, 10},
                                     {3, 4, 7, 10}, {1, 2, 3, 10},  {4, 6, 8, 9},  {3, 5, 7, 9}};
  Square<T> texels{};
  for (u32 i = 0; i < 16; ++i) {
    const u32 index = block >> (45 - 3 * i) & 7;
    const i32 size = kModifiers[block >> 48 & 15][index % 4];
    texels[i % 4 * 4 + i / 4] = value_of(index < 4 ? -size : size - 1, static_cast<i32>(block >> 52 & 15));
  }
  return texels;
}

}  // namespace

Square<Rgba8> decode_etc2(u64 block, bool has_punchthrough) { return EtcBlock(block, has_punchthrough).decode(); }

Square<u8> decode_etc2_alpha(u64 block) {
  const auto base = static_cast<i32>(block >> 56);
  return modified<u8>(block, [&](i32 modifier, i32 multiplier) { return clamped_byte(base + modifier * multiplier); });
}

Square<u16> decode_eac(u64 block, bool is_signed) {
  const i32 base =
      is_signed ? std::max(sign_extended(block >> 56, 8), -127) * 8 : static_cast<i32>(block >> 56) * 8 + 4;
  return modified<u16>(block, [&](i32 modifier, i32 multiplier) -> u16 {
    const i32 value = base + modifier * std::max(multiplier * 8, 1);
    if (!is_signed) return replicated(std::clamp(value, 0, 2047), 11, 16);
    const u32 size = replicated(std::min(value < 0 ? -value : value, 1023), 10, 15);
    return value < 0 ? -size : size;
  });
}

}  // namespace weft::image
