#include "opt/rounding.h"

namespace weft::opt {

// Where the nearest value lies on the wrong side, the right one is its neighbour. Neighbours' bits differ by one, from
// zero through to infinity, and a NaN compares with nothing.
ir::Value narrow_with(ir::Builder& builder, ir::Rounding rounding, ir::Type type, ir::Value wide) {
  using ir::Op;
  ir::Builder& b = builder;
  const ir::Value nearest = b.alu(Op::F2f, type, {wide});
  if (rounding == ir::Rounding::NearestEven) return nearest;

  const ir::Type bits = ir::int_type(ir::bit_width(type));
  const ir::Value back = b.alu(Op::F2f, b.type(wide), {nearest});
  ir::Value is_wrong = b.alu(Op::Flt, {b.alu(Op::Fabs, {wide}), b.alu(Op::Fabs, {back})});
  ir::Value grows = b.boolean(false);
  if (rounding != ir::Rounding::TowardZero) {
    const auto is_short_of = [&](ir::Value x, ir::Value y) {
      return rounding == ir::Rounding::Up ? b.alu(Op::Flt, {x, y}) : b.alu(Op::Flt, {y, x});
    };
    is_wrong = is_short_of(back, wide);
    grows = is_short_of(b.real(b.type(wide), 0), wide);
  }
  const ir::Value step = b.alu(Op::Bcsel, {grows, b.constant(bits, 1), b.constant(bits, -1)});
  const ir::Value neighbour = b.alu(Op::Bitcast, type, {b.alu(Op::Iadd, {b.alu(Op::Bitcast, bits, {nearest}), step})});
  return b.alu(Op::Bcsel, {is_wrong, neighbour, nearest});
}

}  // namespace weft::opt
