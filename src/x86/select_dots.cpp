// Dot products of the four bytes in each lane, by the instructions that multiply pairs and add them.
#include "x86/selector.h"

namespace weft::x86 {

using namespace ir;

Reg Selector::dot_product(const Inst& inst) {
  Value x = inst.args[0], y = inst.args[1];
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

}  // namespace weft::x86
