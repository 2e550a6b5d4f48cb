#include "rules/checks/meaning.h"

#include <cmath>
#include <string>

#include "base/fail.h"

namespace weft::rules {
namespace {

/// Calls a function of Z3's C interface, which has the float ops that the C++ one lacks.
template <class Function, class... Rest>
z3::expr call(Function function, const z3::expr& first, const Rest&... rest) {
  return z3::to_expr(first.ctx(), function(first.ctx(), first, rest...));
}

z3::expr rounding(z3::context& context, Z3_ast (*mode)(Z3_context) = Z3_mk_fpa_rne) { return {context, mode(context)}; }
z3::expr whole(const z3::expr& x, Z3_ast (*mode)(Z3_context)) {
  return call(Z3_mk_fpa_round_to_integral, rounding(x.ctx(), mode), x);
}

z3::expr float_like(const z3::expr& x, double value) {
  z3::context& context = x.ctx();
  const z3::expr exact(context, Z3_mk_fpa_numeral_double(context, value, context.fpa_sort<64>()));
  return call(Z3_mk_fpa_to_fp_float, rounding(context), exact, x.get_sort());
}

z3::expr is_nan(const z3::expr& x) { return call(Z3_mk_fpa_is_nan, x); }
z3::expr less(const z3::expr& x, const z3::expr& y) { return call(Z3_mk_fpa_lt, x, y); }
z3::expr no_less(const z3::expr& x, const z3::expr& y) { return call(Z3_mk_fpa_geq, x, y); }

// With one order for the operands, the solver sees equal sums and products as one term.
z3::expr commuted(Z3_ast (*function)(Z3_context, Z3_ast, Z3_ast, Z3_ast), const z3::expr& x, const z3::expr& y) {
  const z3::expr left = x.simplify(), right = y.simplify(), nearest = rounding(x.ctx());
  return left.hash() < right.hash() ? call(function, nearest, left, right) : call(function, nearest, right, left);
}

z3::expr magnitude_of(z3::expr x) {
  while (x.decl().decl_kind() == Z3_OP_FPA_NEG || x.decl().decl_kind() == Z3_OP_FPA_ABS) x = x.arg(0);
  return call(Z3_mk_fpa_abs, x);
}

// Rounding to nearest is the same on both sides of zero, so rules that move signs about share one multiplier.
z3::expr with_sign_of_product(const z3::expr& magnitude, const z3::expr& x, const z3::expr& y) {
  return z3::ite(call(Z3_mk_fpa_is_negative, x) == call(Z3_mk_fpa_is_negative, y), magnitude, -magnitude);
}

z3::expr float_comparison(ir::Op op, const z3::expr& x, const z3::expr& y) {
  using ir::Op;
  switch (op) {
    case Op::Feq: return call(Z3_mk_fpa_eq, x, y);
    case Op::Fneo: return less(x, y) || less(y, x);
    case Op::Flt: return less(x, y);
    case Op::Fge: return no_less(x, y);
    case Op::Funord: return is_nan(x) || is_nan(y);
    case Op::Fneu: return !float_comparison(Op::Feq, x, y);
    case Op::Fequ: return !float_comparison(Op::Fneo, x, y);
    case Op::Fgeu: return !less(x, y);
    case Op::Fltu: return !no_less(x, y);
    default: return !float_comparison(Op::Funord, x, y);
  }
}

Symbol choice(const z3::expr& condition, const Symbol& a, const Symbol& b) {
  return {z3::ite(condition, a.bits, b.bits), z3::ite(condition, a.number, b.number)};
}

bool only_moves_bits(ir::Op op) {
  return op == ir::Op::Bitcast || op == ir::Op::Pack64 || op == ir::Op::Unpack64X || op == ir::Op::Unpack64Y;
}

}  // namespace

Meaning::Meaning(z3::context& context, u32 shrink)
    : axioms(context.bool_val(true)), domain(axioms), context_(context), shrink_(shrink) {}

z3::expr Meaning::fresh(const z3::sort& sort) {
  return context_.constant(context_.int_symbol(static_cast<int>(fresh_count_++)), sort);
}

z3::sort Meaning::float_sort(ir::Type type) const {
  const u32 size = width(type), exponent = size == 64 ? 11 : size == 32 ? 8 : size == 16 ? 5 : 4;
  return context_.fpa_sort(exponent, size - exponent);
}

Symbol Meaning::from_bits(ir::Type type, const z3::expr& bits) const {
  return ir::is_float(type) ? Symbol(bits, call(Z3_mk_fpa_to_fp_bv, bits, float_sort(type))) : Symbol(bits);
}

// Arithmetic may give any NaN.
Symbol Meaning::from_number(const z3::expr& number) const {
  const u32 exponent = number.get_sort().fpa_ebits(), fraction = number.get_sort().fpa_sbits() - 1;
  const z3::expr free = context_.bv_const("nan", fraction + 1), payload = free.extract(fraction - 1, 0);
  const z3::expr nan = z3::concat(z3::concat(free.extract(fraction, fraction), context_.bv_val(-1, exponent)),
                                  z3::ite(payload == 0, ~payload, payload));
  return {z3::ite(is_nan(number), nan, call(Z3_mk_fpa_to_ieee_bv, number)), number};
}

Symbol Meaning::variable(ir::Type type) {
  return from_bits(type, fresh(type == ir::Type::Bool ? context_.bool_sort() : context_.bv_sort(width(type))));
}

Symbol Meaning::constant(ir::Type type, u64 bits) {
  return from_bits(type, type == ir::Type::Bool ? context_.bool_val(bits != 0) : context_.bv_val(bits, width(type)));
}

Symbol Meaning::real(ir::Type type, double value) {
  if (shrink_ == 1) return constant(type, ir::float_bits(type, value));
  return from_number(float_like(constant(type, 0).number, value).simplify());
}

z3::expr Meaning::rounded_to(ir::Type type, const z3::expr& number) const {
  if (z3::eq(number.get_sort(), float_sort(type))) return number;
  return call(Z3_mk_fpa_to_fp_float, rounding(context_), number, float_sort(type));
}

z3::expr Meaning::to_integer(bool is_signed, ir::Type type, const z3::expr& x) {
  const u32 size = width(type);
  const double limit = std::ldexp(1, static_cast<int>(size) - is_signed);
  const z3::expr zero = context_.bv_val(0, size), greatest = z3::lshr(~zero, is_signed);
  const z3::expr inside =
      call(is_signed ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv, rounding(context_, Z3_mk_fpa_rtz), x, size);
  return z3::ite(is_nan(x), zero,
                 z3::ite(no_less(x, float_like(x, limit)), greatest,
                         z3::ite(no_less(float_like(x, is_signed ? -limit : 0), x), ~greatest, inside)));
}

z3::expr Meaning::float_arithmetic(ir::Op op, ir::Type result, Symbols operands) {
  using ir::Op;
  const z3::expr x = operands[0].number, y = operands[operands.size() > 1].number, nearest = rounding(context_);
  const z3::expr zero = real(result, 0).number, one = real(result, 1).number;
  switch (op) {
    case Op::Fadd: return commuted(Z3_mk_fpa_add, x, y);
    case Op::Fsub: return commuted(Z3_mk_fpa_add, x, -y);
    case Op::Fmul: return with_sign_of_product(commuted(Z3_mk_fpa_mul, magnitude_of(x), magnitude_of(y)), x, y);
    case Op::Fdiv: return with_sign_of_product(call(Z3_mk_fpa_div, nearest, magnitude_of(x), magnitude_of(y)), x, y);
    case Op::Ffma: {
      const ir::Type inner = std::max(result, ir::Type::F32);
      return rounded_to(result, call(Z3_mk_fpa_fma, nearest, rounded_to(inner, x), rounded_to(inner, y),
                                     rounded_to(inner, operands[2].number)));
    }
    case Op::Fsqrt: return call(Z3_mk_fpa_sqrt, nearest, x);
    case Op::Ffloor: return whole(x, Z3_mk_fpa_rtn);
    case Op::Fceil: return whole(x, Z3_mk_fpa_rtp);
    case Op::Ftrunc: return whole(x, Z3_mk_fpa_rtz);
    case Op::FroundEven: return whole(x, Z3_mk_fpa_rne);
    case Op::Ffract: return commuted(Z3_mk_fpa_add, x, -whole(x, Z3_mk_fpa_rtn));
    case Op::Fsat: return z3::ite(less(zero, x), z3::ite(less(x, one), x, one), zero);
    case Op::Fsign: return z3::ite(less(zero, x), one, z3::ite(less(x, zero), -one, z3::ite(is_nan(x), zero, x)));
    case Op::I2f: return call(Z3_mk_fpa_to_fp_signed, nearest, x, float_sort(result));
    case Op::U2f: return call(Z3_mk_fpa_to_fp_unsigned, nearest, x, float_sort(result));
    case Op::B2f: return z3::ite(x, one, zero);
    case Op::F2f: return rounded_to(result, x);
    case Op::UnpackHalf: return rounded_to(result, from_bits(ir::Type::F16, resized(x, width(ir::Type::F16))).number);
    default: fail_internal("the solver has no meaning for {}", ir::name_of(op));
  }
}

Symbol Meaning::apply_to_floats(ir::Op op, ir::Type result, Symbols operands) {
  using ir::Op;
  if (ir::has(op, ir::kExpanded)) return apply_unknown(op, result, operands);
  if (only_moves_bits(op)) return from_bits(result, integer_meaning(op, width(result), operands));
  const Symbol &a = operands[0], &b = operands[operands.size() > 1];
  const z3::expr &x = a.number, &y = b.number;
  if (result == ir::Type::Bool) return Symbol(float_comparison(op, x, y));
  const z3::expr magnitude = z3::lshr(context_.bv_val(-1, width(result)), 1);
  switch (op) {
    case Op::Fneg: return {a.bits ^ ~magnitude, -x};
    case Op::Fabs: return {a.bits & magnitude, call(Z3_mk_fpa_abs, x)};
    case Op::Fmin: return choice(less(x, y) || is_nan(y), a, b);
    case Op::Fmax: return choice(less(y, x) || is_nan(y), a, b);
    case Op::F2i:
    case Op::F2u: return Symbol(to_integer(op == Op::F2i, result, x));
    case Op::PackHalf: return Symbol(resized(from_number(rounded_to(ir::Type::F16, x)).bits, width(result)));
    default: return from_number(float_arithmetic(op, result, operands));
  }
}

Symbol Meaning::apply_unknown(ir::Op op, ir::Type result, Symbols operands) {
  Symbol value = variable(result);
  for (const Application& earlier : unknowns_) {
    const auto has_same_sort = [](const Symbol& a, const Symbol& b) {
      return z3::eq(a.number.get_sort(), b.number.get_sort());
    };
    if (earlier.op != op || !has_same_sort(earlier.result, value) || !has_same_sort(earlier.operands[0], operands[0]))
      continue;
    z3::expr are_equal = context_.bool_val(true);
    for (size_t i = 0; i < operands.size(); ++i)
      are_equal = are_equal && call(Z3_mk_eq, earlier.operands[i].number, operands[i].number);
    axioms = axioms && z3::implies(are_equal, earlier.result.bits == value.bits);
  }
  unknowns_.push_back({op, {operands.begin(), operands.end()}, value});
  return value;
}

Symbol Meaning::apply(ir::Op op, ir::Type source, ir::Type result, Symbols operands) {
  if (op == ir::Op::Bcsel) return choice(operands[0].bits, operands[1], operands[2]);
  if (ir::is_float(source) || ir::is_float(result)) return apply_to_floats(op, result, operands);
  return Symbol(integer_meaning(op, width(result), operands));
}

z3::expr Meaning::is_defined_on_gpus(ir::Op op, ir::Type result, Symbols operands) {
  using ir::Op;
  if (!ir::has(op, ir::kUndefinedOnGpus) || operands[0].number.is_real()) return context_.bool_val(true);
  const int size = static_cast<int>(width(result));
  const z3::expr &a = operands[0].number, &last = operands.back().bits;
  switch (op) {
    case Op::Udiv:
    case Op::Umod: return last != 0;
    case Op::Idiv:
    case Op::Irem:
    case Op::Imod: return last != 0 && (last != -1 || a == 0 || a != -a);
    case Op::Ishl:
    case Op::Ishr:
    case Op::Ushr: return z3::ult(last, size);
    case Op::F2i:
    case Op::F2u: {
      const double limit = std::ldexp(1, size - (op == Op::F2i));
      const z3::expr truncated = whole(a, Z3_mk_fpa_rtz);
      return no_less(truncated, float_like(a, op == Op::F2i ? -limit : 0)) && less(truncated, float_like(a, limit)) &&
             !call(Z3_mk_fpa_is_infinite, a);
    }
    default: return z3::ule(z3::zext(operands[operands.size() - 2].bits, 1) + z3::zext(last, 1), size);
  }
}

}  // namespace weft::rules
