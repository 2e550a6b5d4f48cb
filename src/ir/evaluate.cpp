#include "ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/fail.h"

namespace weft::ir {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

// With the common case where the rows' loops can see it.
double value_of(Type type, u64 bits) {
  return type == Type::F32 ? std::bit_cast<float>(static_cast<u32>(bits)) : float_value(type, bits);
}
u64 bits_of(Type type, double value) {
  return type == Type::F32 ? std::bit_cast<u32>(static_cast<float>(value)) : float_bits(type, value);
}

u64 low_bits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
u64 highest_set(u64 bits) { return 63 - static_cast<u64>(std::countl_zero(bits)); }

u64 reversed(u64 bits, u32 width) {
  u64 result = 0;
  for (u32 i = 0; i < width; ++i) result |= (bits >> i & 1) << (width - 1 - i);
  return result;
}

template <class First, class Second>
u64 dot_of_bytes(u64 a, u64 b) {
  i64 sum = 0;
  for (u32 shift = 0; shift < 32; shift += 8)
    sum += i64{static_cast<First>(a >> shift)} * static_cast<Second>(b >> shift);
  return sum;
}

u64 mix_of_halves(u64 a, u64 b, u64 weights) {
  const auto half = [&](u32 shift) -> u64 {
    const i32 product = static_cast<i16>((b >> shift) - (a >> shift)) * static_cast<i16>(weights >> shift);
    return static_cast<u16>((a >> shift) + ((product + 0x4000) >> 15));
  };
  return half(0) | half(16) << 16;
}

struct BitRange {
  u64 offset, count;
  BitRange(u32 width, u64 raw_offset, u64 raw_count)
      : offset(raw_offset % width), count(std::min(raw_count, width - offset)) {}

  u64 extract(u64 bits) const { return bits >> offset & low_bits(count); }
  u64 extract_signed(u64 bits) const {
    const u64 sign = count == 0 ? 0 : u64{1} << (count - 1);
    return (extract(bits) ^ sign) - sign;
  }
  u64 insert(u64 bits, u64 field) const { return bits ^ (extract(bits) ^ (field & low_bits(count))) << offset; }
};

template <class Integer>
u64 integer_to_float(Type type, Integer value) {
  // Through a double, a wide integer would be rounded twice. Every finite half is exact in one.
  return type == Type::F32 ? std::bit_cast<u32>(static_cast<float>(value))
                           : float_bits(type, static_cast<double>(value));
}

u64 float_to_signed(Type type, double value) {
  const auto limit = static_cast<double>(sign_bit(type));
  if (std::isnan(value)) return 0;
  return value >= limit ? sign_bit(type) - 1 : static_cast<u64>(static_cast<i64>(std::max(value, -limit)));
}

u64 float_to_unsigned(Type type, double value) {
  if (!(value > 0)) return 0;
  return value >= 2 * static_cast<double>(sign_bit(type)) ? all_ones(type) : static_cast<u64>(value);
}

// The result may have stray high bits.
[[gnu::always_inline]] inline u64 evaluate_on_integers(Op op, Type source, Type result, const Operands& operands) {
  const auto [a, b, c, d] = operands;
  const u32 width = bit_width(source);
  const i64 x = sign_extend(source, a), y = sign_extend(source, b);
  const auto remainder = [x, y] { return y == 0 ? x : y == -1 ? 0 : x % y; };
  switch (op) {
    case Op::Iadd: return a + b;
    case Op::Isub: return a - b;
    case Op::Imul: return a * b;
    case Op::Ineg: return -a;
    case Op::Iabs: return x < 0 ? -a : a;
    case Op::Isign: return (x > 0) - (x < 0);
    case Op::ImulHigh: return static_cast<u64>(Wide{x} * y >> width);
    case Op::UmulHigh: return static_cast<u64>(UnsignedWide{a} * b >> width);
    case Op::UaddCarry: return ((a + b) & all_ones(source)) < a;
    case Op::UsubBorrow: return a < b;
    case Op::Imin: return std::min(x, y);
    case Op::Imax: return std::max(x, y);
    case Op::Umin: return std::min(a, b);
    case Op::Umax: return std::max(a, b);
    case Op::Sdot4x8: return dot_of_bytes<i8, i8>(a, b);
    case Op::Udot4x8: return dot_of_bytes<u8, u8>(a, b);
    case Op::Sudot4x8: return dot_of_bytes<i8, u8>(a, b);
    case Op::Mix2x16: return mix_of_halves(a, b, c);
    case Op::Idiv: return y == 0 ? ~u64{0} : y == -1 ? -a : static_cast<u64>(x / y);
    case Op::Udiv: return b == 0 ? ~u64{0} : a / b;
    case Op::Irem: return remainder();
    case Op::Imod: return remainder() != 0 && (remainder() < 0) != (y < 0) ? remainder() + y : remainder();
    case Op::Umod: return b == 0 ? a : a % b;
    case Op::Iand: return a & b;
    case Op::Ior: return a | b;
    case Op::Ixor: return a ^ b;
    case Op::Inot: return ~a;
    case Op::Ishl: return a << (b & (width - 1));
    case Op::Ishr: return x >> (b & (width - 1));
    case Op::Ushr: return a >> (b & (width - 1));
    case Op::BitCount: return std::popcount(a);
    case Op::BitfieldReverse: return reversed(a, width);
    case Op::FindLsb: return a == 0 ? -1 : std::countr_zero(a);
    case Op::UfindMsb: return highest_set(a);
    case Op::IfindMsb: return highest_set(x < 0 ? ~x : x);
    case Op::UbitfieldExtract: return BitRange(width, b, c).extract(a);
    case Op::IbitfieldExtract: return BitRange(width, b, c).extract_signed(a);
    case Op::BitfieldInsert: return BitRange(width, c, d).insert(a, b);
    case Op::Ieq: return a == b;
    case Op::Ine: return a != b;
    case Op::Ilt: return x < y;
    case Op::Ige: return x >= y;
    case Op::Ult: return a < b;
    case Op::Uge: return a >= b;
    case Op::I2i: return x;
    case Op::U2u:
    case Op::B2i:
    case Op::Bitcast:
    case Op::Unpack64X: return a;
    case Op::Unpack64Y: return a >> 32;
    case Op::Pack64: return a | b << 32;
    case Op::I2f: return integer_to_float(result, x);
    case Op::U2f:
    case Op::B2f: return integer_to_float(result, a);
    case Op::UnpackHalf: return float_bits(Type::F32, float_value(Type::F16, a & 0xffff));
    default: fail_internal("{} has no meaning on {}", name_of(op), name_of(source));
  }
}

// A double has over twice the digits of a float, so computing +, -, *, / or a root in it and rounding
// again gives the correctly rounded narrow result. That does not hold for fma.
[[gnu::always_inline]] inline u64 evaluate_on_floats(Op op, Type source, Type result, const Operands& operands) {
  const u64 a = operands[0], b = operands[1];
  const double x = value_of(source, a), y = value_of(source, b);
  const auto rounded = [result](double value) { return bits_of(result, value); };
  switch (op) {
    case Op::Feq: return x == y;
    case Op::Fneo: return x < y || x > y;
    case Op::Flt: return x < y;
    case Op::Fge: return x >= y;
    case Op::Ford: return !std::isunordered(x, y);
    case Op::Fequ: return !(x < y || x > y);
    case Op::Fneu: return x != y;
    case Op::Fltu: return !(x >= y);
    case Op::Fgeu: return !(x < y);
    case Op::Funord: return std::isunordered(x, y);
    case Op::Fadd: return rounded(x + y);
    case Op::Fsub: return rounded(x - y);
    case Op::Fmul: return rounded(x * y);
    case Op::Fdiv: return rounded(x / y);
    case Op::Ffma: {
      const double z = value_of(source, operands[2]);
      if (source == Type::F64) return rounded(std::fma(x, y, z));
      return rounded(std::fma(static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)));
    }
    case Op::Fsqrt: return rounded(std::sqrt(x));
    case Op::Fneg: return a ^ sign_bit(source);
    case Op::Fabs: return a & ~sign_bit(source);
    case Op::Ffloor: return rounded(std::floor(x));
    case Op::Fceil: return rounded(std::ceil(x));
    case Op::Ftrunc: return rounded(std::trunc(x));
    case Op::FroundEven: return rounded(std::nearbyint(x));
    case Op::Ffract: return rounded(x - std::floor(x));
    case Op::Fmin: return x < y || std::isnan(y) ? a : b;
    case Op::Fmax: return x > y || std::isnan(y) ? a : b;
    case Op::Fsat: return x > 0 ? rounded(std::min(x, 1.0)) : 0;
    case Op::Fsign: return x == 0 ? a : rounded((x > 0) - (x < 0));
    case Op::F2i: return float_to_signed(result, x);
    case Op::F2u: return float_to_unsigned(result, x);
    case Op::F2f: return rounded(x);
    case Op::PackHalf: return float_bits(Type::F16, x);
    default: fail_internal("{} has no meaning on {}", name_of(op), name_of(source));
  }
}

constexpr bool fits_floats_only(char letter) { return letter == 'f' || letter == 'F' || letter == 's'; }
constexpr bool reads_floats(Op op) { return fits_floats_only(info(op).operands()[0]); }

constexpr Type common_type(char letter) {
  return letter == 'b' ? Type::Bool : fits_floats_only(letter) ? Type::F32 : Type::I32;
}

template <Op kOp>
[[gnu::always_inline]] inline u64 evaluate_op(Type source, Type result, const Operands& operands) {
  if constexpr (kOp == Op::Bcsel) {
    return operands[operands[0] != 0 ? 1 : 2];
  } else if constexpr (reads_floats(kOp)) {
    return evaluate_on_floats(kOp, source, result, operands) & all_ones(result);
  } else {
    return evaluate_on_integers(kOp, source, result, operands) & all_ones(result);
  }
}

template <Op kOp>
void evaluate_row(u64* __restrict results, const std::array<const u64*, 4>& operands, size_t count) {
  constexpr Type kSource = common_type(info(kOp).operands()[0]), kResult = common_type(info(kOp).result());
  const auto [a, b, c, d] = operands;
  for (size_t i = 0; i < count; ++i) results[i] = evaluate_op<kOp>(kSource, kResult, {a[i], b[i], c[i], d[i]});
}

// Each op has its own copy of the code above, cut down to its case.
struct Evaluators {
  u64 (*one)(Type source, Type result, const Operands& operands) = nullptr;
  RowEvaluator row = nullptr;
};

template <Op kOp>
constexpr Evaluators evaluators_of() {
  if constexpr (can_evaluate(kOp)) return {evaluate_op<kOp>, evaluate_row<kOp>};
  return {};
}

constexpr auto kEvaluators = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{evaluators_of<static_cast<Op>(kIndex)>()...};
}
(std::make_index_sequence<kOpCount>());

}  // namespace

u64 evaluate(Op op, Type source, Type result, const Operands& operands) {
  const auto one = kEvaluators[static_cast<u32>(op)].one;
  if (one == nullptr) fail_internal("{} cannot be evaluated", name_of(op));
  return one(source, result, operands);
}

bool is_defined_on_gpus(Op op, Type source, Type result, const Operands& operands) {
  const auto [a, b, c, d] = operands;
  const u32 width = bit_width(source);
  switch (op) {
    case Op::Udiv:
    case Op::Umod: return b != 0;
    case Op::Idiv:
    case Op::Irem:
    case Op::Imod: return b != 0 && (a != sign_bit(source) || b != all_ones(source));
    case Op::Ishl:
    case Op::Ishr:
    case Op::Ushr: return b < width;
    case Op::UbitfieldExtract:
    case Op::IbitfieldExtract: return b + c <= width;
    case Op::BitfieldInsert: return c + d <= width;
    case Op::F2i:
    case Op::F2u: {
      const double whole = std::trunc(value_of(source, a)), half_range = static_cast<double>(sign_bit(result));
      return op == Op::F2i ? whole >= -half_range && whole < half_range : whole >= 0 && whole < 2 * half_range;
    }
    default: return true;
  }
}

RowEvaluator row_evaluator(Op op, Type source, Type result) {
  if (!can_evaluate(op)) return nullptr;
  // On these, booleans give what words do, and so does a float that is only moved.
  const bool is_logic = op == Op::Iand || op == Op::Ior || op == Op::Ixor || op == Op::Ieq || op == Op::Ine;
  const bool is_served = op == Op::Bcsel || (is_logic && source == Type::Bool) ||
                         (op == Op::Bitcast && bit_width(source) == 32) ||
                         (source == common_type(info(op).operands()[0]) && result == common_type(info(op).result()));
  return is_served ? kEvaluators[static_cast<u32>(op)].row : nullptr;
}

u64 identity_of(Op op, Type type) {
  switch (op) {
    case Op::Imul: return 1;
    case Op::Iand:
    case Op::Umin: return all_ones(type);
    case Op::Imin: return sign_bit(type) - 1;
    case Op::Imax: return sign_bit(type);
    case Op::Fmul: return float_bits(type, 1);
    case Op::Fmin: return float_bits(type, HUGE_VAL);
    case Op::Fmax: return float_bits(type, -HUGE_VAL);
    default: return 0;
  }
}

}  // namespace weft::ir
