// Gives branches their simplest form. Each shape is easy on its own, and one may expose another, so the pass
// runs in rounds.
#include <algorithm>

#include "opt/cost.h"
#include "opt/paths.h"
#include "opt/rebuild.h"
#include "opt/structure.h"

namespace weft::opt {
namespace {

using namespace ir;

constexpr u32 kMaxFlattenRounds = 4;
constexpr u32 kMaxSelectCost = 12;  // of both arms and the selects
constexpr u32 kMaxConditionCost = 4;
constexpr u32 kMaxChainLength = 8;
constexpr u32 kCannotSpeculate = 1 << 16;

enum class Form : u8 {
  Kept,
  Select,       // if (c) { few pure ops } else { few pure ops }  =>  both, then bcsel
  Conjunction,  // if (a) { if (b) { X } }                        =>  if (a && b) { X }
  Negation,     // if (c) {} else { X }                           =>  if (!c) { X }
  ThenGuard,    // if (c) { leave } else { X }                    =>  if (c) { leave }; X
  ElseGuard,    // if (c) { X } else { leave }                    =>  if (!c) { leave }; X
  Chain,        // block { if (c) { X; exit }; Y }                =>  if (c) { X } else { Y }
};

/// Whether `value` is `if (c) { ...; exit block }`, and nothing else in it gets past it.
bool is_guard_of(const Function& function, Value value, Value block) {
  const Inst& inst = function[value];
  return inst.op == Op::If && inst.exit_count == 1 && inst.results.empty() &&
         is_bare_exit(function, inst.else_body()) && ends_with(function, inst.body(), Op::Exit, block);
}

class Forms {
 public:
  Forms(const Module& module, const Function& function)
      : module_(module), function_(function), jumps_(function), forms_(function.region_count()) {
    visit(Function::kBody);
  }

  Form of(Value construct) const { return forms_[function_[construct].body()]; }
  bool has_work() const {
    return std::any_of(forms_.begin(), forms_.end(), [](Form form) { return form != Form::Kept; });
  }

 private:
  /// Returns the cost of running the region whatever its condition.
  u32 visit(Region region) {
    u32 cost = 0;
    for (const Value value : function_.instructions(region)) {
      const Inst& inst = function_[value];
      if (has(inst.op, kTerminator)) {
        cost += ends_with(function_, region, Op::Exit, function_[region].owner) ? 0 : kCannotSpeculate;
      } else {
        cost += has(inst.op, kConstruct) ? visit_construct(value) : speculation_cost(inst);
      }
      cost = std::min(cost, kCannotSpeculate);
    }
    return cost;
  }

  u32 speculation_cost(const Inst& inst) const {
    return can_speculate(module_, function_, inst) ? cost_of(inst.op) : kCannotSpeculate;
  }

  u32 visit_construct(Value construct) {
    const Inst& inst = function_[construct];
    u32 cost = 0;
    for (const Region region : inst.regions()) cost += visit(region);
    for (const Value result : inst.results) {
      const Type type = function_.type(result);
      cost += type == Type::Ref || function_.lowered.contains(Op::Bcsel, Type::Bool, type) ? kCannotSpeculate : 1;
    }
    Form& form = forms_[inst.body()];
    if (inst.op == Op::If) form = cost <= kMaxSelectCost ? Form::Select : form_of_branch(construct);
    if (inst.op == Op::Block && is_chain(construct)) form = Form::Chain;
    return form == Form::Select ? cost : kCannotSpeculate;
  }

  Form form_of_branch(Value branch) const {
    const Inst& inst = function_[branch];
    const Args exits = jumps_.exits(branch);
    const auto is_in_then = [&](Value exit) { return exit <= function_[inst.body()].last; };
    const bool then_leaves = std::none_of(exits.begin(), exits.end(), is_in_then);
    const bool else_leaves = std::all_of(exits.begin(), exits.end(), is_in_then);
    const bool can_negate = is_allowed(Op::Inot);
    if (can_negate && else_leaves && (!then_leaves || reach(inst.else_body()) < reach(inst.body())))
      return Form::ElseGuard;
    if (then_leaves)
      return is_bare_exit(function_, inst.else_body()) && inst.results.empty() ? Form::Kept : Form::ThenGuard;
    if (can_negate && is_bare_exit(function_, inst.body()) && !is_bare_exit(function_, inst.else_body()))
      return Form::Negation;
    return is_allowed(Op::Iand) && is_conjunction(branch) ? Form::Conjunction : Form::Kept;
  }

  bool is_allowed(Op op) const { return !function_.lowered.contains(op, Type::Bool, Type::Bool); }

  /// Of two arms that both leave, the one that jumps further out becomes the guard.
  u32 reach(Region region) const {
    const Inst& last = function_[function_[region].last];
    if (last.op == Op::Unreachable) return ~0U;
    return 2 * function_[function_[last.target()].body()].depth + (last.op == Op::Repeat ? 1 : 0);
  }

  bool is_conjunction(Value outer) const {
    const Inst& inst = function_[outer];
    if (inst.exit_count != 2 || !is_bare_exit(function_, inst.else_body()) ||
        !ends_with(function_, inst.body(), Op::Exit, outer))
      return false;
    const Value last = function_[inst.body()].last;
    u32 cost = 0;
    for (const Value value : function_.instructions(inst.body())) {
      if (function_[value].op == Op::If && function_[value].next == last) return passes_through(outer, value);
      if ((cost += speculation_cost(function_[value])) > kMaxConditionCost) break;
    }
    return false;
  }

  /// Whether `outer` gives what `inner` does, and the same whichever condition fails.
  bool passes_through(Value outer, Value inner) const {
    const Inst& inst = function_[inner];
    if (of(inner) != Form::Kept || !is_bare_exit(function_, inst.else_body())) return false;
    const Args passed = function_[inst.next].args;
    const Args inner_else = function_[end_of(function_, inner)].args;
    const Args outer_else = function_[end_of(function_, outer)].args;
    if (passed.size() != inst.results.size()) return false;
    for (u32 i = 0; i < passed.size(); ++i)
      if (passed[i] != inst.results[i] || inner_else[i] != outer_else[i]) return false;
    return true;
  }

  bool is_chain(Value block) const {
    const Inst& inst = function_[block];
    if (inst.exit_count > kMaxChainLength) return false;
    u32 guards = 0;
    for (const Value value : function_.instructions(inst.body())) guards += is_guard_of(function_, value, block);
    return guards != 0 && guards + ends_with(function_, inst.body(), Op::Exit, block) == inst.exit_count;
  }

  const Module& module_;
  const Function& function_;
  const Jumps jumps_;
  Table<Region, Form> forms_;
};

class Flattener : public Rewriter {
 public:
  Flattener(const Function& source, Builder& builder, const Forms& forms) : Rewriter(source, builder), forms_(forms) {}

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    switch (has(inst.op, kConstruct) ? forms_.of(value) : Form::Kept) {
      case Form::Kept: return copy(value);
      case Form::Select: return make_select(value);
      case Form::Conjunction: return make_conjunction(value);
      case Form::Negation: return make_if(value, negation_of(inst), inst.else_body(), inst.body());
      case Form::ThenGuard: return make_guard(value, map(inst.condition()), inst.body(), inst.else_body());
      case Form::ElseGuard: return make_guard(value, negation_of(inst), inst.else_body(), inst.body());
      case Form::Chain: return make_chain(value);
    }
  }

  Value negation_of(const Inst& branch) { return b.alu(Op::Inot, {map(branch.condition())}); }

  void make_if(Value branch, Value condition, Region then, Region otherwise) {
    bind(branch, b.begin_if(condition));
    rewrite_region(then);
    b.begin_else();
    rewrite_region(otherwise);
    bind(in[branch].results, b.end());
  }

  void make_select(Value branch) {
    const Inst& inst = in[branch];
    bind(branch, Value());
    rewrite_region(inst.body());
    std::vector<Value> chosen;
    for (const Value result : inst.results) chosen.push_back(map(result));
    rewrite_region(inst.else_body());
    b.location = inst.location;
    for (u32 i = 0; i < chosen.size(); ++i)
      bind(inst.results[i], b.alu(Op::Bcsel, {map(inst.condition()), chosen[i], map(inst.results[i])}));
  }

  void make_conjunction(Value outer) {
    Value inner = in[in[outer].body()].first;
    for (; in[inner].op != Op::If; inner = in[inner].next) rewrite_at(inner);
    const Value condition = b.alu(Op::Iand, {map(in[outer].condition()), map(in[inner].condition())});
    make_if(inner, condition, in[inner].body(), in[inner].else_body());
    for (u32 i = 0; i < in[outer].results.size(); ++i) bind(in[outer].results[i], map(in[inner].results[i]));
  }

  void make_guard(Value branch, Value condition, Region leaving, Region rest) {
    b.begin_if(condition);
    rewrite_region(leaving);
    b.end();
    const bool needs_block = in[branch].exit_count != (ends_with(in, rest, Op::Exit, branch) ? 1 : 0);
    bind(branch, needs_block ? b.begin_block() : Value());
    rewrite_region(rest);
    if (needs_block) bind(in[branch].results, b.end());
  }

  void make_chain(Value block) {
    std::vector<Value> open;
    for (const Value value : in.instructions(in[block].body())) {
      if (!b.is_reachable()) break;
      if (!is_guard_of(in, value, block)) {
        rewrite_at(value);
        continue;
      }
      b.location = in[value].location;
      bind(block, open.emplace_back(b.begin_if(map(in[value].condition()))));
      rewrite_region(in[value].body());
      b.begin_else();
    }
    while (!open.empty()) {
      open.pop_back();
      const ValueRange results = b.end();
      open.empty() ? bind(in[block].results, results) : b.exit(open.back(), results.to_vector());
    }
  }

  void rewrite_at(Value value) {
    b.location = in[value].location;
    rewrite(value);
  }

  const Forms& forms_;
};

}  // namespace

bool flatten_branches(const Module& module, Function& function, const Rules& rules) {
  u32 rounds = 0;
  for (; rounds < kMaxFlattenRounds && function.region_count() > 1; ++rounds) {
    const Forms forms(module, function);
    if (!forms.has_work()) break;
    rebuild<Flattener>(function, rules, forms);
  }
  return rounds != 0;
}

}  // namespace weft::opt
