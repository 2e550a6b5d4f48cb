#include "builtins/math/integer.h"

namespace weft::builtins::integer {
namespace {

using lang::AnySigned;
using lang::AnyUnsigned;
using lang::width;

UInt low_word(const Bits& x) { return lang::emit<UInt>(ir::Op::Unpack64X, x); }
UInt high_word(const Bits& x) { return lang::emit<UInt>(ir::Op::Unpack64Y, x); }

/// Runs of `run` ones and zeros in turn: 0x55555555, 0x33333333, ...
constexpr u32 stripes(u32 run) { return ~0U / ((1U << run) + 1); }

/// The number of ones in each group of four bits.
UInt count_in_nibbles(const UInt& x) {
  const UInt pairs = x - (x >> 1 & stripes(1));
  return (pairs & stripes(2)) + (pairs >> 2 & stripes(2));
}

UInt reverse_word(UInt x) {
  for (u32 run = 1; run < 16; run *= 2) x = (x >> run & stripes(run)) | (x & stripes(run)) << run;
  return x >> 16 | x << 16;
}

// The exponent of x as a float. With no two ones side by side it cannot round up, and where the top bit is set
// the float's sign takes the result past 31.
Int word_msb(const UInt& x) {
  const lang::Float thinned = convert<float>(convert<i32>(x & ~(x >> 1)));
  return clamp(convert<i32>(bit_cast<u32>(thinned) >> 23) - 127, -1, 31);
}

struct BitField {
  UInt offset, count;

  BitField(const UInt& raw_offset, const UInt& raw_count)
      : offset(raw_offset & (width() - 1)), count(min(raw_count, width() - offset)) {}
  /// How far to shift so as to keep `bits` bits, where that is not 0.
  static UInt keeping(const UInt& bits) { return -bits & (width() - 1); }
  Bits low_mask() const { return select(count == 0, 0, Bits(-1) >> keeping(count)); }
};

}  // namespace

SignedBits sign(const SignedBits& x) { return clamp(x, -1, 1); }

SignedBits mod(const SignedBits& x, const SignedBits& y) {
  // GPUs define the remainder only for positive operands, and the quotient for all.
  const SignedBits rest = x - x / y * y;
  return select(rest != 0 && (rest ^ y) < 0, rest + y, rest);
}

Bits unsigned_mul_high(const Bits& x, const Bits& y) {
  const u32 half = width() / 2;
  const u64 mask = (u64{1} << half) - 1;
  const Bits x_low = x & mask, x_high = x >> half, y_low = y & mask, y_high = y >> half;
  const Bits first = x_high * y_low + (x_low * y_low >> half);
  const Bits second = x_low * y_high + (first & mask);
  return x_high * y_high + (first >> half) + (second >> half);
}

SignedBits signed_mul_high(const SignedBits& x, const SignedBits& y) {
  const SignedBits high = convert<AnySigned>(mul_high(convert<AnyUnsigned>(x), convert<AnyUnsigned>(y)));
  return high - select(x < 0, y, 0) - select(y < 0, x, 0);
}

Int bit_count(const Bits& x) {
  UInt bytes;
  if (width() == 64) {
    const UInt nibbles = count_in_nibbles(low_word(x)) + count_in_nibbles(high_word(x));
    bytes = (nibbles & stripes(4)) + (nibbles >> 4 & stripes(4));
  } else {
    const UInt nibbles = count_in_nibbles(convert<u32>(x));
    bytes = (nibbles + (nibbles >> 4)) & stripes(4);
  }
  return convert<i32>(bytes * 0x01010101 >> 24);
}

Bits bit_reverse(const Bits& x) {
  if (width() == 64) return lang::emit<Bits>(ir::Op::Pack64, reverse_word(high_word(x)), reverse_word(low_word(x)));
  return convert<AnyUnsigned>(reverse_word(convert<u32>(x)) >> (32 - width()));
}

Int find_lsb(const Bits& x) { return find_msb(x & -x); }

Int unsigned_find_msb(const Bits& x) {
  if (width() < 64) return word_msb(convert<u32>(x));
  const lang::Bool is_short = high_word(x) == 0;
  return find_msb(select(is_short, low_word(x), high_word(x))) + select(is_short, Int(0), 32);
}

Int signed_find_msb(const SignedBits& x) { return find_msb(convert<AnyUnsigned>(select(x < 0, ~x, x))); }

Bits unsigned_extract(const Bits& x, const UInt& offset, const UInt& count) {
  const BitField field(offset, count);
  return x >> field.offset & field.low_mask();
}

SignedBits signed_extract(const SignedBits& x, const UInt& offset, const UInt& count) {
  const BitField field(offset, count);
  return select(field.count == 0, 0,
                x << BitField::keeping(field.offset + field.count) >> BitField::keeping(field.count));
}

Bits insert(const Bits& base, const Bits& bits, const UInt& offset, const UInt& count) {
  const BitField field(offset, count);
  return base ^ ((base ^ bits << field.offset) & field.low_mask() << field.offset);
}

}  // namespace weft::builtins::integer
