// A varying loop param that advances by uniform steps becomes its first value plus a uniform distance. Across a
// barrier the param itself would have to go through memory, and would come back with no shape.
//
//   for (i = id; ...; i += n) { barrier(); a[i] ... }    =>    for (d = 0; ...; d += n) { barrier(); a[id + d] ... }
#include <algorithm>
#include <vector>

#include "opt/rebuild.h"
#include "simd/gangs/barriers.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// For each such param, the operand of its `repeat` is `param + step`.
Table<Value, u8> find_inductions(const Function& function, const Shapes& shapes) {
  const Table<Value, u8> holds_barrier = find_barrier_holders(function);
  Table<Value, u8> is_induction(function.size());
  for (const Value value : function.values()) {
    const Inst& inst = function[value];
    if ((inst.op != Op::Loop && inst.op != Op::Repeat) ||
        holds_barrier[inst.op == Op::Loop ? value : inst.target()] == 0)
      continue;
    const ValueRange params = function.receivers(value);
    for (u32 i = 0; i < params.size(); ++i) {
      const Inst& next = function[inst.args[i]];
      const auto steps_by = [&](u32 step) {
        return next.args[1 - step] == params[i] && shapes[next.args[step]].is_uniform();
      };
      if (inst.op == Op::Loop) {
        is_induction[params[i]] = next.type == Type::I32 && !shapes[inst.args[i]].is_uniform();
      } else if (next.op != Op::Iadd || !(steps_by(0) || steps_by(1))) {
        is_induction[params[i]] = 0;
      }
    }
  }
  return is_induction;
}

class InductionSplitter : public Rewriter {
 public:
  InductionSplitter(const Function& source, Builder& builder, const Table<Value, u8>& is_induction)
      : Rewriter(source, builder), is_induction_(is_induction) {}

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (inst.op != Op::Loop && inst.op != Op::Repeat) return copy(value);
    const Value loop = inst.op == Op::Loop ? value : inst.target();
    const ValueRange params = in.params(loop);
    std::vector<Value> args;
    for (u32 i = 0; i < params.size(); ++i)
      args.push_back(is_induction_[params[i]] == 0 ? map(inst.args[i]) : distance(inst, i));
    if (inst.op == Op::Repeat) return b.repeat(map(loop), args);

    bind(loop, b.begin_loop(args, inst.flags));
    for (u32 i = 0; i < params.size(); ++i) {
      const Value param = b.function().params(map(loop))[i];
      bind(params[i], is_induction_[params[i]] == 0 ? param : b.alu(Op::Iadd, {map(inst.args[i]), param}));
    }
    rewrite_region(inst.body());
    bind(inst.results, b.end());
  }

  Value distance(const Inst& entry, u32 i) {
    if (entry.op == Op::Loop) return b.word(0);
    const Inst& next = in[entry.args[i]];
    const Value step = next.left() == in.params(entry.target())[i] ? next.right() : next.left();
    return b.alu(Op::Iadd, {b.function().params(map(entry.target()))[i], map(step)});
  }

  const Table<Value, u8>& is_induction_;
};

}  // namespace

bool split_inductions(Function& function, const Shapes& shapes) {
  const Table<Value, u8> is_induction = find_inductions(function, shapes);
  if (std::find(is_induction.begin(), is_induction.end(), 1) == is_induction.end()) return false;
  opt::rebuild<InductionSplitter>(function, {}, is_induction);
  return true;
}

}  // namespace weft::simd
