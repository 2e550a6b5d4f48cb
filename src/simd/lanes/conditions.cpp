// Decides with scalar code whether a condition holds in all lanes, by interval arithmetic on the shapes' steps. Bounds
// tests on one index merge, as in range-check combining (Gupta, "Optimizing Array Bound Checks Using Flow Analysis",
// LOPLAS 1993).
//
//   %i = %base + (0 1 ... 7):   in_range(%i, %n) and in_range(%i + 2, %m)   <=   %base < min(%n, %m - 2) - 7
#include <algorithm>
#include <optional>
#include <vector>

#include "simd/lanes/gang.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

constexpr u32 kMaxTermDepth = 6;

// The least of a word's lanes, in 64 bits, and how far the greatest is above it: past the type's maximum if they wrap.
struct Extent {
  Value low;
  i64 span;
};

Extent extent_of(Gang& gang, Value value, u32 part, bool is_signed) {
  const auto [least, most] = gang.shapes.extremes(gang.shapes[value]);
  return {gang.b.alu(is_signed ? Op::I2i : Op::U2u, Type::I64, {gang.plus(gang.base(value, part), least)}),
          i64{most} - least};
}

// Whether all lanes of `small` are below those of `large`, or at most equal to them.
Value is_surely_below(Gang& gang, Value small, Value large, bool is_signed, bool allows_equal) {
  Builder& b = gang.b;
  Value result = b.boolean(true);
  const u32 count = std::max(gang.count_of_parts(gang.shapes[small]), gang.count_of_parts(gang.shapes[large]));
  for (u32 part = 0; part < count; ++part) {
    const Extent x = extent_of(gang, small, part, is_signed), y = extent_of(gang, large, part, is_signed);
    // The span goes on the side of the bound, which can then leave the loop.
    result = gang.both(result, b.alu(Op::Ilt, {x.low, gang.plus(y.low, (allows_equal ? 1 : 0) - x.span)}));
    if (y.span != 0)
      result =
          gang.both(result, b.alu(Op::Ilt, {y.low, b.constant(Type::I64, (i64{1} << (is_signed ? 31 : 32)) - y.span)}));
  }
  return result;
}

Value holds_in_active_lanes(Gang& gang, const Parts& conditions) {
  return gang.is_all(gang.each([&](u32 part) { return gang.either(conditions[part], gang.negate(gang.mask[part])); }));
}

// Looks for a test that needs no mask. One comparison of extents serves the whole gang.
class ScalarTest {
 public:
  explicit ScalarTest(Gang& gang) : gang_(gang) {}

  std::optional<Value> of(Value condition, bool wanted) {
    const Shape& shape = gang_.shapes[condition];
    if (!shape.is_uniform() && budget_ != 0) {
      --budget_;
      if (const auto test = by_operands(gang_.in[condition], wanted)) return test;
    }
    if (!shape.is_scalar()) return std::nullopt;
    const Parts parts = gang_.lanes(condition);
    return wanted ? gang_.is_all(parts) : gang_.negate(gang_.is_any(parts));
  }

 private:
  std::optional<Value> by_operands(const Inst& inst, bool wanted) {
    switch (inst.op) {
      case Op::Inot: return of(inst.operand(), !wanted);
      case Op::Iand:
      case Op::Ior: {
        const auto x = of(inst.left(), wanted), y = x ? of(inst.right(), wanted) : std::nullopt;
        if (!y) return std::nullopt;
        return (inst.op == Op::Iand) == wanted ? gang_.both(*x, *y) : gang_.either(*x, *y);
      }
      case Op::Ieq:
      case Op::Ine:
      case Op::InRange:
      case Op::Ult:
      case Op::Uge:
      case Op::Ilt:
      case Op::Ige: return by_extents(inst, wanted);
      default: return std::nullopt;
    }
  }

  std::optional<Value> by_extents(const Inst& inst, bool wanted) {
    const Value x = inst.left(), y = inst.right();
    const Shape &first = gang_.shapes[x], &second = gang_.shapes[y];
    if (gang_.in.type(x) != Type::I32 || first.level == Level::Lane || second.level == Level::Lane ||
        (first.is_scalar() && second.is_scalar()))
      return std::nullopt;
    if (inst.op == Op::Ieq || inst.op == Op::Ine) {
      if ((inst.op == Op::Ieq) == wanted) return std::nullopt;
      return gang_.either(is_surely_below(gang_, x, y, false, false), is_surely_below(gang_, y, x, false, false));
    }
    const bool is_signed = inst.op == Op::Ilt || inst.op == Op::Ige;
    const bool wants_less = (inst.op != Op::Uge && inst.op != Op::Ige) == wanted;
    return wants_less ? is_surely_below(gang_, x, y, is_signed, false) : is_surely_below(gang_, y, x, is_signed, true);
  }

  Gang& gang_;
  u32 budget_ = kMaxConditionSize;
};

void collect_terms(const Function& function, Value condition, std::vector<Value>& terms, u32 depth = 0) {
  if (function[condition].op == Op::Iand && depth < kMaxTermDepth) {
    for (const Value arg : function[condition].args) collect_terms(function, arg, terms, depth + 1);
  } else if (!function.is_constant(condition, 1) && std::ranges::find(terms, condition) == terms.end()) {
    terms.push_back(condition);
  }
}

Value less_by(Gang& gang, Value limit, u32 amount) {
  return amount == 0 ? limit : gang.plus(gang.with(Op::Umax, limit, amount), -i64{amount});
}

// Takes from `terms` every bounds test on the same root as the last one. They all hold if the lowest index is
// below each limit less its distance from that index. The limits rarely change, so that work leaves the loops.
Value merged_bounds_test(Gang& gang, std::vector<Value>& terms) {
  const Function& in = gang.in;
  const auto index_of = [&](Value test) { return split_constant(in, in[test].left()); };
  const Value root = index_of(terms.back()).root;
  const auto others = std::partition(terms.begin(), terms.end(), [&](Value term) {
    return in[term].op != Op::InRange || !gang.shapes[in[term].right()].is_uniform() || index_of(term).root != root;
  });
  const Value lowest = *std::min_element(others, terms.end(),
                                         [&](Value x, Value y) { return index_of(x).constant < index_of(y).constant; });
  Value limit;
  for (const Value test : std::span(others, terms.end())) {
    const u32 distance = static_cast<u32>(index_of(test).constant) - static_cast<u32>(index_of(lowest).constant);
    const Value own = less_by(gang, gang.base(in[test].right()), distance);
    limit = limit ? gang.b.alu(Op::Umin, {limit, own}) : own;
  }
  terms.erase(others, terms.end());

  const Value index = in[lowest].left();
  const Shape& shape = gang.shapes[index];
  if (shape.level == Level::Lane)
    return holds_in_active_lanes(gang, gang.each([&](u32 part) {
      return gang.b.alu(Op::Ult, {gang.lanes(index, part), limit});
    }));
  const auto [least, most] = gang.shapes.extremes(shape);
  limit = less_by(gang, limit, static_cast<u32>(most) - static_cast<u32>(least));
  Value result = gang.b.boolean(true);
  for (u32 part = 0; part < gang.count_of_parts(shape); ++part)
    result = gang.both(result, gang.b.alu(Op::Ult, {gang.plus(gang.base(index, part), least), limit}));
  return result;
}

}  // namespace

Value is_surely(Gang& gang, Value condition, bool wanted) {
  if (const auto test = ScalarTest(gang).of(condition, wanted)) return *test;
  const Parts parts = gang.lanes(condition);
  if (wanted) return holds_in_active_lanes(gang, parts);
  return gang.negate(gang.is_any(gang.each([&](u32 part) { return gang.both(parts[part], gang.mask[part]); })));
}

Value are_surely_true(Gang& gang, std::span<const Value> conditions) {
  std::vector<Value> terms;
  for (const Value condition : conditions) collect_terms(gang.in, condition, terms);
  Value result = gang.b.boolean(true);
  while (!terms.empty()) {
    const Value term = terms.back();
    if (gang.in[term].op == Op::InRange && gang.shapes[gang.in[term].right()].is_uniform()) {
      result = gang.both(result, merged_bounds_test(gang, terms));
    } else {
      result = gang.both(result, is_surely(gang, term, true));
      terms.pop_back();
    }
  }
  return result;
}

}  // namespace weft::simd
