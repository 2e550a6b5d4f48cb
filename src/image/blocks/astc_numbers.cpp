#include "image/blocks/astc_numbers.h"

#include <string_view>

namespace weft::image {
namespace {

using AstcDigits = std::array<u32, 5>;

AstcDigits unpacked_trits(u32 packed) {
  const bool ends_in_twos = (packed >> 2 & 7) == 7;
  const u32 low = ends_in_twos ? (packed >> 5) << 2 | (packed & 3) : packed & 31, high = packed >> 5;
  const auto at_most_two = [](u32 pair) { return std::min(pair & 3, 2U); };
  AstcDigits trits{at_most_two(low), low >> 2 & 3, low >> 4, high & 3, high >> 2};
  if ((low & 3) == 3) {
    trits = {at_most_two(low >> 2), low >> 4, 2, trits[3], trits[4]};
  } else if (trits[1] == 3) {
    trits[1] = trits[2] = 2;
  }
  if (ends_in_twos || trits[3] == 3) {
    trits[3] = ends_in_twos ? 2 : trits[4];
    trits[4] = 2;
  }
  return trits;
}

AstcDigits unpacked_quints(u32 packed) {
  const bool is_escaped = (packed & 6) == 6;
  const u32 high = packed >> 5;
  if (is_escaped && high == 0) return {4, 4, (packed & 1) != 0 ? 4 : packed >> 3};
  const u32 low = is_escaped ? (packed & 0x19) | (~high & 3) << 1 : packed & 31, third = is_escaped ? 4 : high;
  return (low & 7) == 5 ? AstcDigits{low >> 3, 4, third} : AstcDigits{low & 7, low >> 3, third};
}

/// The specification's way to spread a trit or quint and its low bits evenly. `pattern` spells a number from the top
/// bit down, with `b` for low bit 1, `c` for low bit 2 and so on.
struct Spreading {
  std::string_view pattern;
  u32 factor;

  u32 apply(u32 number, u32 bits) const {
    u32 addend = 0;
    for (const char letter : pattern) addend = addend << 1 | (letter == '0' ? 0 : number >> (letter - 'a') & 1);
    const u32 mirror = (number & 1) != 0 ? (1 << pattern.size()) - 1 : 0;
    return (mirror & 1 << (pattern.size() - 2)) | (((number >> bits) * factor + addend) ^ mirror) >> 2;
  }
};

}  // namespace

void AstcRange::read(const BlockBits& block, u32 first, std::span<i32> numbers) const {
  // The shared bits lie in pieces, one after each number's own.
  constexpr u32 kTritPieces[] = {2, 2, 1, 2, 1}, kQuintPieces[] = {3, 2, 2};
  const u32 group = base == 5 ? 3 : 5;
  BlockBits sequence = block.part(first, bits_for(numbers.size()));
  for (size_t start = 0; start < numbers.size(); start += group) {
    AstcDigits low{};
    u32 packed = 0;
    for (u32 i = 0, filled = 0; i < group; ++i) {
      const u32 piece = base == 3 ? kTritPieces[i] : base == 5 ? kQuintPieces[i] : 0;
      low[i] = sequence.take(bits);
      packed |= sequence.take(piece) << filled;
      filled += piece;
    }
    const AstcDigits high = base == 5 ? unpacked_quints(packed) : unpacked_trits(packed);
    for (u32 i = 0; i < group && start + i < numbers.size(); ++i)
      numbers[start + i] = static_cast<i32>(high[i] << bits | low[i]);
  }
}

i32 AstcRange::as_color(u32 number) const {
  static constexpr Spreading kOfTrits[] = {{"000000000", 204}, {"b000b0bb0", 93}, {"cb000cbcb", 44},
                                           {"dcb000dcb", 22},  {"edcb000ed", 11}, {"fedcb000f", 5}};
  static constexpr Spreading kOfQuints[] = {
      {"000000000", 113}, {"b0000bb00", 54}, {"cb0000cbc", 26}, {"dcb0000dc", 13}, {"edcb0000e", 6}};
  if (base == 1) return static_cast<i32>(replicated(number, bits, 8));
  return static_cast<i32>((base == 3 ? kOfTrits[bits - 1] : kOfQuints[bits - 1]).apply(number, bits));
}

i32 AstcRange::as_weight(u32 number) const {
  static constexpr Spreading kOfTrits[] = {{"0000000", 50}, {"b000b0b", 23}, {"cb000cb", 11}};
  static constexpr Spreading kOfQuints[] = {{"0000000", 28}, {"b0000b0", 13}};
  if (bits == 0) return static_cast<i32>(number * 64 / (base - 1));
  const u32 weight = base == 1 ? replicated(number, bits, 6)
                               : (base == 3 ? kOfTrits[bits - 1] : kOfQuints[bits - 1]).apply(number, bits);
  return static_cast<i32>(weight > 32 ? weight + 1 : weight);
}

}  // namespace weft::image
