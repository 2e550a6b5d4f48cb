// Arithmetic on the bytes and shorts within each lane, mostly by the instructions that multiply pairs and add them.
#include <bit>

#include "targets/x86/selector.h"

namespace weft::x86 {

using namespace ir;

Reg Selector::dot_product(const Inst& inst) {
  Value x = inst.left(), y = inst.right();
  bool is_x_signed = inst.op != Op::Udot4x8, is_y_signed = inst.op == Op::Sdot4x8;

  // vpmaddubsw takes unsigned bytes by signed ones and saturates, which bytes below 128 cannot make it do.
  const auto is_small = [&](Value bytes) { return (facts_.of(in_, bytes).maybe_ones & 0x80808080) == 0; };
  if (is_small(y)) std::swap(x, y), std::swap(is_x_signed, is_y_signed);
  if (is_small(x) && (is_y_signed || is_small(y)))
    return v(M::vpmaddwd, {v(M::vpmaddubsw, {vec(x), vec(y)}), repeated(0x00010001)});

  const Pair first = bytes_as_shorts(x, is_x_signed), second = bytes_as_shorts(y, is_y_signed);
  return v(M::vpaddd, {v(M::vpmaddwd, {first[0], second[0]}), v(M::vpmaddwd, {first[1], second[1]})});
}

// The even bytes, then the odd ones. A tile of products uses each operand many times.
Selector::Pair Selector::bytes_as_shorts(Value value, bool is_signed) {
  Pair& shorts = split_bytes_[u64{value.index} << 32 | region_.index << 1 | (is_signed ? 1 : 0)];
  if (shorts[0]) return shorts;
  const Reg bytes = vec(value);
  if (is_signed) return shorts = {v(M::vpsraw, {v(M::vpsllw, {bytes}, 8)}, 8), v(M::vpsraw, {bytes}, 8)};
  return shorts = {v(M::vpand, {bytes, repeated(0x00ff00ff)}), v(M::vpsrlw, {bytes}, 8)};
}

Reg Selector::mix_of_shorts(const Inst& inst) {
  const Reg first = vec(inst.left()), difference = v(M::vpsubw, {vec(inst.right()), first});
  return v(M::vpaddw, {first, v(M::vpmulhrsw, {difference, vec(inst.args[2])})});
}

// A shift and a mask that leave the even or the odd bytes, each moved up within its short, are one multiplication.
Reg Selector::spread_bytes(const Inst& masking) {
  constexpr u32 kEvenBytes = 0x00ff00ff, kMostPlaces = 6;  // since the factor is a signed byte
  const Inst& shifted = in_[masking.left()];
  const u64 mask = in_.constant(masking.right()).value_or(0);
  const u32 places = std::countr_zero(mask);
  if (masking.type != Type::I32 || places > kMostPlaces || mask != kEvenBytes << places) return {};
  const bool is_even = shifted.op == Op::Ishl && in_.is_constant(shifted.right(), places);
  const bool is_odd = shifted.op == Op::Ushr && in_.is_constant(shifted.right(), 8 - places);
  if (!is_even && !is_odd) return {};
  return v(M::vpmaddubsw, {vec(shifted.left()), repeated((is_even ? 0x00010001 : 0x01000100) << places)});
}

// A shift and a mask that pick the second or third byte are one shuffle.
Reg Selector::inner_byte(const Inst& masking) {
  constexpr u32 kZeros = 0x80808000;
  const Inst& shifted = in_[masking.left()];
  const u64 places = shifted.op == Op::Ushr ? in_.constant(shifted.right()).value_or(0) : 0;
  if (masking.type != Type::I32 || !in_.is_constant(masking.right(), 0xff) || (places != 8 && places != 16)) return {};
  VectorBits sources;
  for (u32 lane = 0; lane < sources.size(); ++lane) sources[lane] = kZeros | (lane % 4 * 4 + places / 8);
  return v(M::vpshufb, {vec(shifted.left()), constant(sources)});
}

}  // namespace weft::x86
