// Everything is dead until an effect is found to depend on it. A live instruction keeps the constructs around it,
// and a live construct the jumps to it, so a loop with no effect goes whether or not it would have ended.
#include "opt/paths.h"
#include "opt/rebuild.h"
#include "opt/structure.h"

namespace weft::opt {
namespace {

using namespace ir;

class Liveness {
 public:
  Liveness(const Function& function, IdleLoops idle_loops)
      : function_(function), jumps_(function), is_live_(function.size()) {
    for_each_instruction(function, [&](Value value) {
      classify(value);
      if (idle_loops == IdleLoops::Stay && function[value].op == Op::Loop) mark(value);
    });
    dependents_.seal(function.size());
    mark(Function::kBlock);
    for (const Value param : function.params()) mark(param);
    for (const Value result : function[Function::kBlock].results) mark(result);
    while (!work_.empty()) {
      const Value value = work_.back();
      work_.pop_back();
      propagate(value);
    }
  }

  bool operator[](Value value) const { return is_live_[value] != 0; }
  bool finds_dead_code() const { return live_count_ != count_; }

 private:
  void classify(Value value) {
    const Inst& inst = function_[value];
    ++count_;
    if (has(inst.op, kConstruct)) count_ += inst.results.size() + function_.params(value).size();
    if (const Value keeper = keeper_of(value)) {
      dependents_.add(keeper, value);
    } else if (has(inst.op, kEffect) || (inst.flags & kVolatile) != 0) {
      mark(value);
    }
  }

  /// What `value` is live with and only with, if anything.
  Value keeper_of(Value value) const {
    const Inst& inst = function_[value];
    if (inst.op == Op::Exit || inst.op == Op::Repeat) return inst.target();
    if (inst.op == Op::Set) return inst.local();
    if (inst.op == Op::Store) {
      const Value root = root_of(function_, inst.ref());
      return function_[root].op == Op::Temporary ? root : Value();
    }
    // Control must not fall off the end of a region that stays.
    const bool is_dead_end = inst.op == Op::Unreachable || (has(inst.op, kConstruct) && inst.exit_count == 0);
    return is_dead_end || inst.op == Op::Cold ? parent_of(function_, value) : Value();
  }

  void mark(Value value) {
    if (is_live_[value] != 0) return;
    is_live_[value] = 1;
    work_.push_back(value);
  }

  void propagate(Value value) {
    const Inst& inst = function_[value];
    if (inst.op == Op::Const || inst.op == Op::Undef) return;
    if (inst.op == Op::Param || inst.op == Op::Result) return propagate_projection(value);
    live_count_ += value != Function::kBlock;
    mark(parent_of(function_, value));
    for (const Value dependent : dependents_[value]) mark(dependent);
    const bool returns = inst.op == Op::Exit && inst.target() == Function::kBlock;
    if (returns || (inst.op != Op::Loop && !has(inst.op, kTerminator)))
      for (const Value arg : inst.args) mark(arg);
  }

  void propagate_projection(Value value) {
    const Value owner = function_[value].target();
    const Inst& inst = function_[owner];
    mark(owner);
    if (owner == Function::kBlock || !has(inst.op, kConstruct)) return;
    ++live_count_;
    const bool is_param = function_[value].op == Op::Param;
    const u32 index = value.index - (is_param ? function_.params(owner) : inst.results).first.index;
    if (is_param) mark(inst.args[index]);
    for (const Value jump : is_param ? jumps_.repeats(owner) : jumps_.exits(owner)) mark(function_[jump].args[index]);
  }

  const Function& function_;
  const Jumps jumps_;
  Table<Value, u8> is_live_;
  Groups<Value> dependents_;
  std::vector<Value> work_;
  u32 count_ = 0, live_count_ = 0;
};

class Sweeper : public Rewriter {
 public:
  Sweeper(const Function& source, Builder& builder, const Liveness& is_live)
      : Rewriter(source, builder), is_live_(is_live) {
    b.folds = false;  // dropping code makes nothing equal that was not
  }

 private:
  void rewrite(Value value) override {
    if (!is_live_[value]) return;
    const Inst& inst = in[value];
    if (has(inst.op, kConstruct)) return rewrite_construct(value);
    if (inst.op == Op::Repeat) return b.repeat(map(inst.target()), live_among(inst.args, in.params(inst.target())));
    if (inst.op != Op::Exit || inst.target() == Function::kBlock) return copy(value);

    const Args values = live_among(inst.args, in[inst.target()].results);
    if (is_dissolved(inst.target())) return bind_live(in[inst.target()].results, values);
    b.exit(map(inst.target()), values);
  }

  bool is_dissolved(Value construct) const {
    const Inst& inst = in[construct];
    return inst.op == Op::Block && inst.exit_count == (ends_with(in, inst.body(), Op::Exit, construct) ? 1 : 0);
  }

  void rewrite_construct(Value construct) {
    const Inst& inst = in[construct];
    if (is_dissolved(construct)) return rewrite_region(inst.body());
    if (inst.op == Op::Loop) {
      bind(construct, b.begin_loop(live_among(inst.args, in.params(construct)), inst.flags));
      bind_live(in.params(construct), b.function().params(map(construct)));
    } else {
      bind(construct, inst.op == Op::If ? b.begin_if(map(inst.condition())) : b.begin_block());
    }
    rewrite_region(inst.body());
    if (inst.op == Op::If) {
      b.begin_else();
      rewrite_region(inst.else_body());
    }
    const ValueRange results = b.end();
    if (b.is_reachable()) bind_live(inst.results, results);
  }

  /// The mapped operands that feed live params or results. Lasts until the next call.
  Args live_among(Args args, ValueRange projections) {
    values_.clear();
    for (u32 i = 0; i < args.size(); ++i)
      if (is_live_[projections[i]]) values_.push_back(map(args[i]));
    return values_;
  }

  void bind_live(ValueRange projections, const auto& replacements) {
    u32 next = 0;
    for (const Value projection : projections)
      if (is_live_[projection]) bind(projection, replacements[next++]);
  }

  const Liveness& is_live_;
  std::vector<Value> values_;
};

}  // namespace

bool remove_dead(Function& function, IdleLoops idle_loops) {
  const Liveness liveness(function, idle_loops);
  if (!liveness.finds_dead_code()) return false;
  rebuild<Sweeper>(function, {}, liveness);
  return true;
}

}  // namespace weft::opt
