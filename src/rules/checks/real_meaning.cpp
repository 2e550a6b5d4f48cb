#include <cmath>
#include <cstdlib>

#include "base/fail.h"
#include "rules/checks/meaning.h"

namespace weft::rules {
namespace {

z3::expr floor_of(const z3::expr& x) { return z3::to_real(z3::to_expr(x.ctx(), Z3_mk_real2int(x.ctx(), x))); }

}  // namespace

Symbol RealMeaning::variable(ir::Type type) {
  return ir::is_float(type) ? Symbol(fresh(context_.real_sort())) : Meaning::variable(type);
}

// An infinity or NaN is a number of which nothing is known.
Symbol RealMeaning::real(ir::Type type, double value) {
  constexpr int kDigitsOfAnyDouble = 1074;
  if (!std::isfinite(value)) return variable(type);
  const double rounded = ir::float_value(type, ir::float_bits(type, value));
  return Symbol(
      context_.real_val(fmt::format("{:.{}f}", std::isfinite(rounded) ? rounded : value, kDigitsOfAnyDouble).c_str()));
}

z3::expr RealMeaning::quotient(const z3::expr& x, const z3::expr& y) {
  z3::expr result = fresh(context_.real_sort());
  domain = domain && y != 0;
  axioms = axioms && (y == 0 || result * y == x);
  return result;
}

z3::expr RealMeaning::root(const z3::expr& x) {
  z3::expr result = fresh(context_.real_sort());
  domain = domain && x >= 0;
  axioms = axioms && (x < 0 || (result >= 0 && result * result == x));
  return result;
}

// Known for small multiples of a half.
z3::expr RealMeaning::power(ir::Type type, Symbols operands) {
  constexpr int kMostHalves = 32;
  const z3::expr& x = operands[0].number;
  int halves = 0;
  if (!(2 * operands[1].number).simplify().is_numeral_i(halves) || std::abs(halves) > kMostHalves)
    return apply_unknown(ir::Op::Fpow, type, operands).number;
  z3::expr product = halves % 2 != 0 ? root(x) : context_.real_val(1);
  for (int i = 0; i < std::abs(halves) / 2; ++i) product = product * x;
  return halves < 0 ? quotient(context_.real_val(1), product) : product;
}

// Known only as each other's inverses.
z3::expr RealMeaning::exponential_or_logarithm(ir::Op op, ir::Type type, const Symbol& operand) {
  using ir::Op;
  const bool is_logarithm = op == Op::Flog || op == Op::Flog2;
  const Op inverse = op == Op::Flog ? Op::Fexp : op == Op::Fexp ? Op::Flog : is_logarithm ? Op::Fexp2 : Op::Flog2;
  z3::expr result = apply_unknown(op, type, {&operand, 1}).number;
  if (is_logarithm) domain = domain && operand.number > 0;
  if (!is_logarithm) axioms = axioms && result > 0;
  for (const Application& earlier : unknowns_) {
    if (earlier.op != inverse) continue;
    const z3::expr& start = earlier.operands[0].number;
    const z3::expr is_undone = operand.number == earlier.result.number && (is_logarithm || start > 0);
    axioms = axioms && z3::implies(is_undone, result == start);
  }
  return result;
}

Symbol RealMeaning::apply_to_floats(ir::Op op, ir::Type result, Symbols operands) {
  using ir::Op;
  const z3::expr &x = operands[0].number, &y = operands[operands.size() > 1].number;
  const z3::expr zero = context_.real_val(0), one = context_.real_val(1);
  switch (op) {
    case Op::Feq:
    case Op::Fequ: return Symbol(x == y);
    case Op::Fneo:
    case Op::Fneu: return Symbol(x != y);
    case Op::Flt:
    case Op::Fltu: return Symbol(x < y);
    case Op::Fge:
    case Op::Fgeu: return Symbol(x >= y);
    case Op::Ford:
    case Op::Funord: return Symbol(context_.bool_val(op == Op::Ford));
    case Op::Fadd: return Symbol(x + y);
    case Op::Fsub: return Symbol(x - y);
    case Op::Fmul: return Symbol(x * y);
    case Op::Fdiv: return Symbol(quotient(x, y));
    case Op::Ffma: return Symbol(x * y + operands[2].number);
    case Op::Fsqrt: return Symbol(root(x));
    case Op::Frsq: return Symbol(quotient(one, root(x)));
    case Op::Fneg: return Symbol(-x);
    case Op::Fabs: return Symbol(z3::ite(x < 0, -x, x));
    case Op::Ffloor: return Symbol(floor_of(x));
    case Op::Fceil: return Symbol(-floor_of(-x));
    case Op::Ftrunc: return Symbol(z3::ite(x < 0, -floor_of(-x), floor_of(x)));
    case Op::Ffract: return Symbol(x - floor_of(x));
    case Op::Fmod: return Symbol(x - y * floor_of(quotient(x, y)));
    case Op::Fmin: return Symbol(z3::ite(x < y, x, y));
    case Op::Fmax: return Symbol(z3::ite(x > y, x, y));
    case Op::Fsat: return Symbol(z3::ite(x < 0, zero, z3::ite(x > 1, one, x)));
    case Op::Fsign: return Symbol(z3::ite(x < 0, -one, z3::ite(x > 0, one, zero)));
    case Op::I2f:
    case Op::U2f: return Symbol(z3::to_real(z3::bv2int(x, op == Op::I2f)));
    case Op::B2f: return Symbol(z3::ite(x, one, zero));
    case Op::F2f: return Symbol(x);
    case Op::Fpow: return Symbol(power(result, operands));
    case Op::Fexp:
    case Op::Fexp2:
    case Op::Flog:
    case Op::Flog2: return Symbol(exponential_or_logarithm(op, result, operands[0]));
    default: return apply_unknown(op, result, operands);
  }
}

}  // namespace weft::rules
