#include "support/values.h"

#include <algorithm>
#include <cmath>

namespace weft::test {
namespace {

using ir::Op;
using ir::Type;

std::vector<u64> integer_edges(Type type) {
  const u64 sign = sign_bit(type), half = u64{1} << bit_width(type) / 2;
  std::vector<u64> edges = {0, 1, 2, 3, 4, 5, 7, 8, 10, 15, 16, 24, 31, 32, 33, 63, 64, 127, 255, 256, 1000, 65520};
  for (const i64 negative : {-1, -2, -7, -32, -129}) edges.push_back(negative);
  edges.insert(edges.end(), {sign, sign - 1, sign + 1, sign >> 1, half, half - 1, half >> 1, -half});
  // Ties and near ties on the way to a float or a double.
  edges.insert(edges.end(), {0x1000001, 0x8000008000000081, 0x20000020000001});
  edges.insert(edges.end(), {0x5555555555555555, 0x0123456789abcdef, 0xfedcba9812345678});
  for (u64& edge : edges) edge &= all_ones(type);
  return edges;
}

std::vector<u64> float_edges(Type type) {
  std::vector<u64> edges;
  for (const double value : {0.0, 0.5, 1.0, 2.5, 128.75, 0x1p31, 0x1p63, HUGE_VAL})
    edges.insert(edges.end(), {float_bits(type, value), float_bits(type, -value)});
  for (const double value : {1.5, 2.0, -3.0, 0.1, M_PI, 255.5, -32769.0, 65520.0, 0x1p32, 0x1p64, 0x1p23 + 1,
                             0x1p52 + 1, -1e-6, 1 + 0x1p-11 + 0x1p-30})
    edges.push_back(float_bits(type, value));
  const u64 infinity = float_bits(type, HUGE_VAL), least_normal = infinity & -infinity, sign = sign_bit(type);
  edges.insert(edges.end(), {1, sign | 1, least_normal - 1, least_normal, infinity - 1});
  edges.insert(edges.end(), {infinity | least_normal >> 1, infinity | 1, all_ones(type)});  // NaNs
  edges.insert(edges.end(), {float_bits(type, 0.5) - 1, float_bits(type, 1) + 1, float_bits(type, 0x1p31) - 1});
  return edges;
}

bool is_allowed(const TypedOp& typed) {
  const Type source = typed.operands[0];
  switch (typed.op) {
    case Op::I2i:
    case Op::U2u:
    case Op::F2f: return source != typed.result;
    case Op::Bitcast: return source != typed.result && bit_width(source) == bit_width(typed.result);
    case Op::Pack64: return bit_width(typed.result) == 64;
    case Op::Unpack64X:
    case Op::Unpack64Y: return bit_width(source) == 64;
    default: return source != Type::F64 || typed.op < Op::Fsin || typed.op > Op::Fpow;  // as in GLSL.std.450
  }
}

}  // namespace

u64 Random::bits() {
  u64 x = state_ += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

std::vector<u64> edge_values(Type type) {
  std::vector<u64> edges = is_float(type) ? float_edges(type) : integer_edges(type);
  assert(edges.size() == kEdgeCount);
  return edges;
}

Buffer random_buffer(Type type, size_t count, u64 seed) {
  Random random(seed);
  std::vector<u64> values(count);
  for (u64& value : values) {
    value = random.bits();
    if (is_float(type)) value = float_bits(type, std::ldexp(static_cast<i64>(value), static_cast<int>(value & 7) - 66));
    value &= all_ones(type);
  }
  return Buffer::of(type, values);
}

std::vector<TypedOp> typings_of(Op op) {
  std::vector<Type> types(std::begin(kNumberTypes), std::end(kNumberTypes));
  types.push_back(Type::Bool);
  std::vector<TypedOp> typings;
  for (const Type lower : types) {
    for (const Type upper : types) {
      bool is_fit = true;
      const auto type_for = [&](char letter) {
        constexpr std::string_view kFixed = "bwqs";
        constexpr Type kFixedTypes[] = {Type::Bool, Type::I32, Type::I64, Type::F32};
        if (kFixed.find(letter) != std::string_view::npos) return kFixedTypes[kFixed.find(letter)];
        const Type type = letter < 'a' ? upper : lower;
        is_fit &= ir::fits(letter, type);
        return type;
      };
      TypedOp typed{op, type_for(info(op).result())};
      for (const char letter : info(op).operands()) typed.operands.push_back(type_for(letter));
      const auto is_same = [&](const TypedOp& other) {
        return other.result == typed.result && other.operands == typed.operands;
      };
      if (is_fit && is_allowed(typed) && std::none_of(typings.begin(), typings.end(), is_same))
        typings.push_back(typed);
    }
  }
  return typings;
}

std::vector<Op> reductions_on(Type type) {
  if (type == Type::Bool) return {Op::Iand, Op::Ior, Op::Ixor};
  if (is_float(type)) return {Op::Fadd, Op::Fmul, Op::Fmin, Op::Fmax};
  return {Op::Iadd, Op::Imul, Op::Imin, Op::Imax, Op::Umin, Op::Umax, Op::Iand, Op::Ior, Op::Ixor};
}

std::vector<Op> alu_ops() {
  std::vector<Op> ops;
  for (u32 i = 0; i < ir::kOpCount; ++i)
    if (has(static_cast<Op>(i), ir::kAlu)) ops.push_back(static_cast<Op>(i));
  return ops;
}

}  // namespace weft::test
