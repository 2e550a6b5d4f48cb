#include "builtins/expansions.h"

#include <algorithm>

#include "base/fail.h"
#include "builtins/formula.h"
#include "builtins/math/math.h"

namespace weft::builtins {
namespace {

struct Expansion {
  ir::Op op;
  Formula compute;
  bool takes_doubles = false;
};

constexpr Expansion kExpansions[] = {
    {ir::Op::Frsq, formula<math::inverse_sqrt>, true},
    {ir::Op::Fmod, formula<math::mod>, true},
    {ir::Op::Frem, formula<math::rem>, true},
    {ir::Op::Ldexp, formula<math::ldexp>, true},
    {ir::Op::FrexpSig, formula<math::frexp_significand>, true},
    {ir::Op::FrexpExp, formula<math::frexp_exponent>, true},
    {ir::Op::Fquantize2f16, formula<math::quantize_to_half>},
    {ir::Op::Fsin, formula<math::sin>},
    {ir::Op::Fcos, formula<math::cos>},
    {ir::Op::Ftan, formula<math::tan>},
    {ir::Op::Fasin, formula<math::asin>},
    {ir::Op::Facos, formula<math::acos>},
    {ir::Op::Fatan, formula<math::atan>},
    {ir::Op::Fatan2, formula<math::atan2>},
    {ir::Op::Fsinh, formula<math::sinh>},
    {ir::Op::Fcosh, formula<math::cosh>},
    {ir::Op::Ftanh, formula<math::tanh>},
    {ir::Op::Fasinh, formula<math::asinh>},
    {ir::Op::Facosh, formula<math::acosh>},
    {ir::Op::Fatanh, formula<math::atanh>},
    {ir::Op::Fexp, formula<math::exp>},
    {ir::Op::Fexp2, formula<math::exp2>},
    {ir::Op::Flog, formula<math::log>},
    {ir::Op::Flog2, formula<math::log2>},
    {ir::Op::Fpow, formula<math::pow>},
};

/// Halves are computed as floats, and rounded at the end.
ir::Value expand_as_floats(ir::Builder& b, const ir::Inst& inst) {
  std::array<ir::Value, 2> args;
  std::transform(inst.args.begin(), inst.args.end(), args.begin(), [&](ir::Value arg) {
    return b.type(arg) == ir::Type::F16 ? b.alu(ir::Op::F2f, ir::Type::F32, {arg}) : arg;
  });
  const ir::Value result = expand_alu_op(b, {.op = inst.op, .args = std::span(args).first(inst.args.size())});
  return b.type(result) == inst.type ? result : b.alu(ir::Op::F2f, inst.type, {result});
}

}  // namespace

ir::Value expand_alu_op(ir::Builder& builder, const ir::Inst& inst) {
  const ir::Type source = builder.type(inst.args[0]);
  if (source == ir::Type::F16) return expand_as_floats(builder, inst);
  const lang::Scope scope(builder, ir::bit_width(source));
  for (const Expansion& expansion : kExpansions)
    if (expansion.op == inst.op && (source == ir::Type::F32 || expansion.takes_doubles)) return expansion.compute(inst);
  fail_unsupported("{} is not defined on {}", name_of(inst.op), name_of(source));
}

}  // namespace weft::builtins
