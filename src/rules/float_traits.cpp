// Which floats each op cannot give.
#include "rules/facts.h"

namespace weft::rules {
namespace {

constexpr u8 kFinite = kNeverNan | kNeverInfinite;
constexpr u8 kSignIsClear = kNeverNegative | kNeverMinusZero;

constexpr bool has_all(u8 traits, u8 wanted) { return (traits & wanted) == wanted; }
constexpr u8 only_if(bool condition, u8 traits) { return condition ? traits : 0; }

u8 traits_of_sum(u8 a, u8 b) {
  const bool infinities_may_cancel = ((a | b) & kNeverInfinite) == 0 && (a & b & kNeverNegative) == 0;
  return (a & b & (kNeverNegative | kNeverFractional)) | ((a | b) & kNeverMinusZero) |
         only_if(!infinities_may_cancel, a & b & kNeverNan);
}

u8 traits_of_product(u8 a, u8 b) {
  return (a & b & (kNeverNegative | kNeverFractional)) | only_if(has_all(a & b, kSignIsClear), kNeverMinusZero) |
         only_if(has_all(a & b, kFinite), kNeverNan);
}

// A small negative number may round to minus zero.
u8 traits_of_rounding(u8 a) { return (a & kNeverNegative) != 0 ? a : a & ~kNeverMinusZero; }

}  // namespace

u8 float_traits(ir::Op op, ir::Type source, ir::Type result, std::span<const Facts> operands) {
  using ir::Op;
  const u8 a = operands[0].traits, b = operands[1].traits, c = operands[2].traits;
  constexpr u8 kWhole = kNeverNan | kNeverFractional | kNeverMinusZero;
  const u8 fits = only_if(result != ir::Type::F16 || ir::bit_width(source) < 16, kNeverInfinite);
  switch (op) {
    case Op::I2f: return kWhole | fits | only_if(operands[0].imin >= 0, kNeverNegative);
    case Op::U2f:
    case Op::B2f: return kWhole | fits | kNeverNegative;
    case Op::F2f: return source <= result ? a : traits_of_rounding(a) & ~kNeverInfinite;
    case Op::Fabs: return a | kSignIsClear;
    case Op::Fneg: return a & ~kSignIsClear;
    case Op::Ffloor: return a | kNeverFractional;
    case Op::Fceil:
    case Op::Ftrunc:
    case Op::FroundEven: return traits_of_rounding(a) | kNeverFractional;
    case Op::Ffract: return kNeverInfinite | kSignIsClear | only_if(has_all(a, kFinite), kNeverNan);
    case Op::Fsat: return a | kFinite | kSignIsClear;
    case Op::Fsign: return a | kFinite | kNeverFractional;
    case Op::Fsqrt: return kNeverNegative | (a & ~kNeverFractional & ~only_if((a & kNeverNegative) == 0, kNeverNan));
    case Op::Fadd: return traits_of_sum(a, b);
    case Op::Fsub: return traits_of_sum(a, b & ~kSignIsClear);
    case Op::Fmul: return traits_of_product(a, b);
    case Op::Ffma: return traits_of_rounding(traits_of_sum(traits_of_product(a, b), c));
    case Op::Fmin: return (a & b) | ((a | b) & kNeverNan);
    case Op::Fmax:
      return (a & b) | ((a | b) & kNeverNan) |
             only_if(has_all(a, kNeverNan | kNeverNegative) || has_all(b, kNeverNan | kNeverNegative), kNeverNegative);
    case Op::Bcsel: return b & c;
    default: return 0;
  }
}

}  // namespace weft::rules
