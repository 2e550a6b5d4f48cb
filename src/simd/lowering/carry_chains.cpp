// Multiple-precision products (Knuth, TAOCP volume 2, section 4.3.1, algorithm M) in 64-bit lanes. Shaders spell each
// step with pairs of words and explicit carries, which cost a vector unit an unsigned comparison each.
//
//   %low = imul %a, %b;     %high = umul_high %a, %b                    %p = imul (u2u %a), (u2u %b)
//   %sum = iadd %low, %x;   %top = iadd %high, (uadd_carry %low, %x)    %q = iadd %p, (u2u %x)
//
// %sum and %top are the halves of %q. Where one is added to another such value, it never becomes a word at all.
#include <algorithm>
#include <map>
#include <tuple>

#include "opt/rebuild.h"
#include "simd/passes.h"

namespace weft::simd {
namespace {

using namespace ir;

using WideId = Id<struct WideTag>;

// A 64-bit value whose halves the source computes: `left * right`, or `parent + right`.
struct Wide {
  WideId parent;
  Value left, right;
  Value low;  // where the source has it
  bool is_wanted = false;
};

class CarryChains {
 public:
  explicit CarryChains(const Function& function) : owners(function.size()), function_(function) {
    for (const Value value : function.values())
      if (is_on_words(value, Op::Iadd) || is_on_words(value, Op::Imul))
        twins_[key_of(function[value].op, function[value])] = value;
    for (const Value value : function.values()) {
      const Inst& inst = function[value];
      if (is_on_words(value, Op::UmulHigh))
        claim(value, wides.add({{}, inst.left(), inst.right(), twin(Op::Imul, inst)}));
      if (!is_on_words(value, Op::Iadd)) continue;
      WideId sum = with_carries(wide_under(inst.left(), inst.region), inst.right());
      if (!sum) sum = with_carries(wide_under(inst.right(), inst.region), inst.left());
      if (sum) claim(value, sum);
      for (; sum && !wides[sum].is_wanted; sum = wides[sum].parent) {
        wides[sum].is_wanted = true;
        if (const Value low = wides[sum].low; low && !owners[low]) owners[low] = sum;
      }
    }
  }

  Table<WideId, Wide> wides;
  Table<Value, WideId> owners;  // of each word that is a half

 private:
  using Key = std::tuple<Op, Region, Value, Value>;
  static Key key_of(Op op, const Inst& inst) {
    return {op, inst.region, std::min(inst.left(), inst.right()), std::max(inst.left(), inst.right())};
  }
  Value twin(Op op, const Inst& inst) const {
    const auto found = twins_.find(key_of(op, inst));
    return found != twins_.end() ? found->second : Value();
  }
  bool is_on_words(Value value, Op op) const { return function_[value].op == op && function_.type(value) == Type::I32; }

  void claim(Value high, WideId wide) {
    if (!owners[high]) owners[high] = wide;
  }
  WideId wide_under(Value high, Region region) const {
    const WideId wide = owners[high];
    return wide && wides[wide].low != high && function_[high].region == region ? wide : WideId();
  }

  // The instruction whose two operands `value` is the carry of: `uadd_carry x, y`, or `x + y` in `b2i (x + y < x)`.
  const Inst* addition_carried_by(Value value) const {
    if (is_on_words(value, Op::UaddCarry)) return &function_[value];
    if (function_[value].op != Op::B2i) return nullptr;
    const Inst& test = function_[function_[value].operand()];
    if (test.op != Op::Ult || !is_on_words(test.left(), Op::Iadd)) return nullptr;
    const Inst& sum = function_[test.left()];
    return sum.left() == test.right() || sum.right() == test.right() ? &sum : nullptr;
  }

  WideId with_carry(WideId wide, Value carry) {
    const Inst* addition = wide ? addition_carried_by(carry) : nullptr;
    if (addition == nullptr) return {};
    const Value low = wides[wide].low;
    if (addition->left() != low && addition->right() != low) return {};
    if (addition->region != function_[low].region) return {};
    return wides.add(
        {wide, {}, addition->left() == low ? addition->right() : addition->left(), twin(Op::Iadd, *addition)});
  }

  // The value whose high half is that of `wide` plus `term`, which is one carry or the sum of two.
  WideId with_carries(WideId wide, Value term) {
    const Inst& inst = function_[term];
    if (inst.op != Op::Iadd) return with_carry(wide, term);
    const WideId sum = with_carry(with_carry(wide, inst.left()), inst.right());
    return sum ? sum : with_carry(with_carry(wide, inst.right()), inst.left());
  }

  const Function& function_;
  std::map<Key, Value> twins_;
};

class CarryWidener : public Rewriter {
 public:
  CarryWidener(const Function& source, Builder& builder, const CarryChains& chains)
      : Rewriter(source, builder), chains_(chains), made_(chains.wides.size()) {}

 private:
  void rewrite(Value value) override {
    const WideId wide = wide_with(value);
    if (!wide) return copy(value);
    bind(value, b.alu(chains_.wides[wide].low == value ? Op::Unpack64X : Op::Unpack64Y, {make(wide)}));
  }

  WideId wide_with(Value word) const {
    const WideId wide = chains_.owners[word];
    return wide && chains_.wides[wide].is_wanted ? wide : WideId();
  }

  Value make(WideId id) {
    if (made_[id]) return made_[id];
    const Wide& wide = chains_.wides[id];
    const auto factor = [&](Value word) { return b.alu(Op::U2u, Type::I64, {map(word)}); };
    return made_[id] = wide.parent ? b.alu(Op::Iadd, {make(wide.parent), addend(wide.right)})
                                   : b.alu(Op::Imul, {factor(wide.left), factor(wide.right)});
  }

  Value addend(Value word) {
    const WideId wide = wide_with(word);
    if (!wide) return b.alu(Op::U2u, Type::I64, {map(word)});
    if (chains_.wides[wide].low == word)
      return b.alu(Op::Iand, {make(wide), b.constant(Type::I64, all_ones(Type::I32))});
    return b.alu(Op::Ushr, {make(wide), b.word(32)});
  }

  const CarryChains& chains_;
  Table<WideId, Value> made_;
};

}  // namespace

void widen_carry_chains(Module& module, GangPlan& /*plan*/) {
  Function& function = module.main();
  if (!function.contains([](const Inst& inst) { return inst.op == Op::UmulHigh; })) return;
  const CarryChains chains(function);
  if (std::none_of(chains.wides.begin(), chains.wides.end(), [](const Wide& wide) { return wide.is_wanted; })) return;
  opt::rebuild<CarryWidener>(function, {}, chains);
  opt::remove_dead(function);
}

}  // namespace weft::simd
