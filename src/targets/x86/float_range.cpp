#include "targets/x86/float_range.h"

#include <algorithm>
#include <cmath>

namespace weft::x86 {
namespace {

// Nothing is gained by following larger numbers, and infinities would need care.
constexpr double kLargestTerm = 0x1p31;

bool is_moderate(FloatRange x) { return x.least >= -kLargestTerm && x.most <= kLargestTerm; }
FloatRange negated(FloatRange x) { return {-x.most, -x.least, x.is_never_nan}; }
FloatRange hull(FloatRange x, FloatRange y) {
  return {std::min(x.least, y.least), std::max(x.most, y.most), x.is_never_nan && y.is_never_nan};
}

// The sum is widened by its terms' own errors, which a product could magnify.
FloatRange sum(FloatRange x, FloatRange y) {
  if (!is_moderate(x) || !is_moderate(y)) return {};
  const double error = 0x1p-18 * std::max({-x.least, x.most, -y.least, y.most});
  return {x.least + y.least - error, x.most + y.most + error, x.is_never_nan && y.is_never_nan};
}

FloatRange product(FloatRange x, FloatRange y) {
  if (!is_moderate(x) || !is_moderate(y)) return {};
  const auto [least, most] = std::minmax({x.least * y.least, x.least * y.most, x.most * y.least, x.most * y.most});
  return {least, most, x.is_never_nan && y.is_never_nan};
}

// A NaN is passed over, so only an operand that is never one bounds the other.
FloatRange lesser(FloatRange x, FloatRange y) {
  FloatRange range = hull(x, y);
  if (x.is_never_nan) range.most = std::min(range.most, x.most);
  if (y.is_never_nan) range.most = std::min(range.most, y.most);
  range.is_never_nan = x.is_never_nan || y.is_never_nan;
  return range;
}

struct RangeFinder {
  const ir::Function& function;
  rules::FactFinder& facts;

  FloatRange find(ir::Value value, u32 depth) const {
    FloatRange range = from_operands(value, depth);
    range.is_never_nan |= (facts.of(function, value).traits & rules::kNeverNan) != 0;
    return range;
  }

  FloatRange from_operands(ir::Value value, u32 depth) const {
    using ir::Op;
    constexpr u32 kMaxDepth = 6;
    const ir::Inst& inst = function[value];
    if (inst.type != ir::Type::F32 || depth > kMaxDepth) return {};
    const auto of = [&](ir::Value operand) { return find(operand, depth + 1); };
    switch (inst.op) {
      case Op::Const: {
        const double number = float_value(inst.type, inst.imm);
        return std::isnan(number) ? FloatRange() : FloatRange{number, number};
      }
      case Op::I2f: {
        const rules::Facts& known = facts.of(function, inst.operand());
        return {static_cast<double>(known.imin), static_cast<double>(known.imax)};
      }
      case Op::B2f: return {0, 1};
      case Op::Fneg: return negated(of(inst.operand()));
      case Op::Ffloor:
      case Op::Fceil:
      case Op::Ftrunc:
      case Op::FroundEven: return sum(of(inst.operand()), {-1, 1, true});
      case Op::Fadd: return sum(of(inst.left()), of(inst.right()));
      case Op::Fsub: return sum(of(inst.left()), negated(of(inst.right())));
      case Op::Fmul: return product(of(inst.left()), of(inst.right()));
      case Op::Ffma: return sum(product(of(inst.left()), of(inst.right())), of(inst.args.back()));
      case Op::Fmin: return lesser(of(inst.left()), of(inst.right()));
      case Op::Fmax: return negated(lesser(negated(of(inst.left())), negated(of(inst.right()))));
      case Op::Bcsel: return hull(of(inst.if_true()), of(inst.if_false()));
      default: return {};
    }
  }
};

}  // namespace

FloatRange range_of(const ir::Function& function, rules::FactFinder& facts, ir::Value value) {
  return RangeFinder{function, facts}.find(value, 0);
}

}  // namespace weft::x86
