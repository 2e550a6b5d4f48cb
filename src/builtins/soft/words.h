// Unsigned integers of several 32-bit words, for targets that have nothing wider. No shift here is by 32 or more.
#pragma once

#include <array>

#include "lang/lang.h"

namespace weft::builtins {

/// The lowest word comes first.
template <size_t N>
struct Words : std::array<lang::UInt, N> {
  static constexpr u32 kBits = 32 * N;

  static Words all(const lang::UInt& word) {
    Words words;
    for (lang::UInt& each : words) each = word;
    return words;
  }
  /// A number with one word that is not zero.
  static Words low(const lang::UInt& word) {
    Words words = all(0);
    words.front() = word;
    return words;
  }
  static Words high(const lang::UInt& word) {
    Words words = all(0);
    words.back() = word;
    return words;
  }

  lang::Bool is_negative() const { return convert<i32>(this->back()) < 0; }
  lang::Bool is_zero() const {
    lang::UInt any = this->front();
    for (size_t i = 1; i < N; ++i) any |= (*this)[i];
    return any == 0;
  }
};

using Wide = Words<2>;

inline Wide wide(const lang::UInt& low, const lang::UInt& high) { return {{low, high}}; }
inline Wide sign_extended(const lang::Int& x) { return wide(convert<u32>(x), convert<u32>(x >> 31)); }
inline Wide wide_product(const lang::UInt& x, const lang::UInt& y) { return wide(x * y, mul_high(x, y)); }

/// The words of a double or a 64-bit integer.
inline Wide split(ir::Value value) {
  ir::Builder& b = lang::builder();
  return {{lang::wrap<lang::UInt>(b.alu(ir::Op::Unpack64X, {value})),
           lang::wrap<lang::UInt>(b.alu(ir::Op::Unpack64Y, {value}))}};
}

inline ir::Value join(const Wide& x, ir::Type type) {
  return lang::builder().alu(ir::Op::Pack64, type, {lang::unwrap(x[0]), lang::unwrap(x[1])});
}

template <size_t N, class Word>
Words<N> make_words(Word word) {
  Words<N> words;
  for (size_t i = 0; i < N; ++i) words[i] = word(i);
  return words;
}

template <size_t N>
Words<N> choose(const lang::Bool& condition, const Words<N>& x, const Words<N>& y) {
  return make_words<N>([&](size_t i) { return select(condition, x[i], y[i]); });
}

template <size_t N>
Words<N> operator&(const Words<N>& x, const Words<N>& y) {
  return make_words<N>([&](size_t i) { return x[i] & y[i]; });
}

template <size_t N>
Words<N> operator|(const Words<N>& x, const Words<N>& y) {
  return make_words<N>([&](size_t i) { return x[i] | y[i]; });
}

template <size_t N>
Words<N> operator^(const Words<N>& x, const Words<N>& y) {
  return make_words<N>([&](size_t i) { return x[i] ^ y[i]; });
}

template <size_t N>
Words<N> operator~(const Words<N>& x) {
  return make_words<N>([&](size_t i) { return ~x[i]; });
}

/// Adds or subtracts, word by word.
template <size_t N>
Words<N> rippled(const Words<N>& x, const Words<N>& y, ir::Op op, ir::Op carry_op) {
  using lang::emit, lang::UInt;
  UInt carry;
  return make_words<N>([&](size_t i) {
    const auto own = emit<UInt>(op, x[i], y[i]);
    const UInt word = i == 0 ? own : emit<UInt>(op, own, carry);
    if (i + 1 < N)
      carry = i == 0 ? emit<UInt>(carry_op, x[i], y[i])
                     : emit<UInt>(carry_op, x[i], y[i]) | emit<UInt>(carry_op, own, carry);
    return word;
  });
}

template <size_t N>
Words<N> operator+(const Words<N>& x, const Words<N>& y) {
  return rippled(x, y, ir::Op::Iadd, ir::Op::UaddCarry);
}

template <size_t N>
Words<N> operator-(const Words<N>& x, const Words<N>& y) {
  return rippled(x, y, ir::Op::Isub, ir::Op::UsubBorrow);
}

template <size_t N>
Words<N> negated_if(const lang::Bool& condition, const Words<N>& x) {
  return choose(condition, Words<N>::all(0) - x, x);
}

/// The low half of the product.
inline Wide operator*(const Wide& x, const Wide& y) {
  return wide(x[0] * y[0], mul_high(x[0], y[0]) + x[0] * y[1] + x[1] * y[0]);
}

inline Words<4> full_product(const Wide& x, const Wide& y) {
  const Wide lowest = wide_product(x[0], y[0]);
  const Wide first = wide_product(x[1], y[0]) + Wide::low(lowest[1]);
  const Wide second = wide_product(x[0], y[1]) + Wide::low(first[0]);
  const Wide highest = wide_product(x[1], y[1]) + Wide::low(first[1]) + Wide::low(second[1]);
  return {{lowest[0], second[0], highest[0], highest[1]}};
}

inline lang::Bool is_equal(const Wide& x, const Wide& y) { return x[0] == y[0] && x[1] == y[1]; }
inline lang::Bool is_below(const Wide& x, const Wide& y) { return select(x[1] == y[1], x[0] < y[0], x[1] < y[1]); }

/// Counts are taken modulo the width.
template <size_t N>
Words<N> shifted_left(const Words<N>& number, const lang::Int& count) {
  Words<N> x = number;
  for (size_t step = 1; step < N; step *= 2) {
    const lang::Bool moves = (count & 32 * step) != 0;
    x = make_words<N>([&](size_t i) { return select(moves, i >= step ? x[i - step] : 0, x[i]); });
  }
  const lang::Int bits = count & 31;
  return make_words<N>([&](size_t i) { return i == 0 ? x[i] << bits : x[i] << bits | x[i - 1] >> 1 >> (bits ^ 31); });
}

template <size_t N>
struct ShiftedRight {
  Words<N> kept;
  lang::UInt lost = 0;  ///< Not zero if a one fell off.

  ShiftedRight(const Words<N>& x, const lang::Int& count) : kept(x) {
    for (size_t step = 1; step < N; step *= 2) {
      const lang::Bool moves = (count & 32 * step) != 0;
      for (size_t i = 0; i < step; ++i) lost |= select(moves, kept[i], 0);
      kept = make_words<N>([&](size_t i) { return select(moves, i + step < N ? kept[i + step] : 0, kept[i]); });
    }
    const lang::Int bits = count & 31;
    const auto leaving = [&](size_t i) { return kept[i] << 1 << (bits ^ 31); };
    lost |= leaving(0);
    kept = make_words<N>([&](size_t i) { return i + 1 < N ? kept[i] >> bits | leaving(i + 1) : kept[i] >> bits; });
  }
};

template <size_t N>
Words<N> shifted_right(const Words<N>& x, const lang::Int& count) {
  return ShiftedRight(x, count).kept;
}

/// Sets the lowest bit if `lost` is not zero. That is all that rounding needs to know of bits far below.
template <size_t N>
Words<N> sticky(Words<N> x, const lang::UInt& lost) {
  x[0] |= min(lost, 1);
  return x;
}

template <size_t N>
Words<N> shifted_right_sticky(const Words<N>& x, const lang::Int& count) {
  const ShiftedRight shifted(x, count);
  return sticky(shifted.kept, shifted.lost);
}

/// The width, for zero.
template <size_t N>
lang::Int leading_zeros(const Words<N>& x) {
  lang::UInt word = x[0];
  lang::Int top = Words<N>::kBits - 1;
  for (size_t i = 1; i < N; ++i) {
    top = select(x[i] != 0, Words<N>::kBits - 1 - 32 * i, top);
    word = select(x[i] != 0, x[i], word);
  }
  return top - find_msb(word);
}

}  // namespace weft::builtins
