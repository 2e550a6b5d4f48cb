#include "opt/simplifier.h"

#include <algorithm>

namespace weft::opt {

using ir::Args;
using ir::Function;
using ir::Inst;
using ir::Op;
using ir::Region;
using ir::Value;

Function simplify(const Function& function, const Rules& rules) {
  RuleBuilder builder(function, rules);
  return Simplifier(function, builder).run();
}

Simplifier::Simplifier(const Function& source, RuleBuilder& builder)
    : Rewriter(source, builder),
      jumps(source),
      carried_(source),
      matcher_(builder.matcher ? &*builder.matcher : nullptr),
      use_counts_(source.size()),
      exits_(source.region_count()),
      repeats_(source.region_count()),
      kept_params_(source.region_count()) {
  exits_of(Function::kBlock).target = Function::kBlock;
  for (const Value value : source.values())
    if (source[value].op != Op::Set && source[value].op != Op::Local)
      for (const Value arg : source[value].args) ++use_counts_[arg];
}

void Simplifier::rewrite(Value value) {
  const Inst& inst = in[value];
  if (!assumed_.empty()) use_known_conditions(inst.args);
  switch (inst.op) {
    case Op::Block: return rewrite_block(value, inst.body());
    case Op::If: return rewrite_if(value);
    case Op::Loop: return rewrite_loop(value);
    case Op::Exit: return rewrite_exit(inst);
    case Op::Repeat: return rewrite_repeat(inst);
    case Op::Set: return assign(inst.local(), map(inst.stored()));
    case Op::Local: return bind(value, map(inst.operand()));
    case Op::Get: bind(value, map(inst.local())); break;
    default: copy(value);
  }
  if (matcher_ != nullptr && use_counts_[value] != 0) matcher_->add_uses(map(value), use_counts_[value]);
}

void Simplifier::rewrite_region(Region region) {
  const size_t assigned_count = assigned_.size();
  const size_t assumed_count = assumed_.size();
  if (const Inst& owner = in[in[region].owner]; owner.op == Op::If)
    assume(map(owner.condition()), region == owner.body());
  Rewriter::rewrite_region(region);
  for (; assigned_.size() > assigned_count; assigned_.pop_back()) bind(assigned_.back().first, assigned_.back().second);
  for (; assumed_.size() > assumed_count; assumed_.pop_back()) truths_[assumed_.back()] = Value();
}

// Constructs

void Simplifier::rewrite_block(Value construct, Region region) {
  const auto leaves_early = [&](Value exit) {
    return exit != in[region].last && exit >= in[region].first && exit <= in[region].last;
  };
  const Args exits = jumps.exits(construct);
  exits_of(construct) = {std::any_of(exits.begin(), exits.end(), leaves_early) ? b.begin_block() : Value()};
  rewrite_region(region);
  finish(construct);
}

void Simplifier::rewrite_if(Value construct) {
  const Inst& inst = in[construct];
  const Value condition = map(inst.condition());
  if (const auto known = b.function().constant(condition))
    return rewrite_block(construct, *known != 0 ? inst.body() : inst.else_body());

  Landing& exits = exits_of(construct) = {b.begin_if(condition)};
  rewrite_region(inst.body());
  const u32 then_arrivals = exits.arrivals;
  b.begin_else();
  rewrite_region(inst.else_body());
  finish(construct);
  if (then_arrivals == 0 || then_arrivals == exits.arrivals) assume(condition, then_arrivals != 0);
}

void Simplifier::rewrite_loop(Value loop) {
  const u32 trips = trips_to_peel(loop);
  Values values = gather(in[loop].args, carried_.params(loop));
  exits_of(loop) = {trips != 0 ? b.begin_block() : Value()};
  for (u32 trip = 0; trip < trips && b.is_reachable(); ++trip) values = peel(loop, values);
  if (b.is_reachable()) keep_loop(loop, values, trips != 0);
  finish(loop);
}

/// Returns the params of the next trip.
Simplifier::Values Simplifier::peel(Value loop, const Values& first) {
  const Region body = in[loop].body();
  const bool repeats_early = jumps.repeats(loop).size() > (ends_with(in, body, Op::Repeat, loop) ? 1 : 0);
  repeats_of(loop) = {repeats_early ? b.begin_block() : Value()};
  scatter(first, in.params(loop), carried_.params(loop));
  rewrite_region(body);
  return close(repeats_of(loop));
}

void Simplifier::keep_loop(Value loop, const Values& first, bool follows_copies) {
  const ir::ValueRange old_params = in.params(loop);
  const Args locals = carried_.params(loop);
  std::vector<u32>& kept = kept_params_[in[loop].body()];
  kept.clear();
  Values initial;
  for (u32 i = 0; i < first.size(); ++i) {
    const bool is_param = i < old_params.size();
    if (is_param && never_changes(loop, i)) continue;
    const bool needs_splat =
        in[is_param ? old_params[i] : locals[i - old_params.size()]].is_vector && !b[first[i]].is_vector;
    kept.push_back(i);
    initial.push_back(
        needs_splat ? b.emit({.op = Op::Splat, .type = b.type(first[i]), .is_vector = true, .args = {&first[i], 1}})
                    : first[i]);
  }

  const Value made = b.begin_loop(initial, follows_copies ? ir::Flags{ir::kDontUnroll} : in[loop].flags);
  repeats_of(loop) = {made};
  if (!follows_copies) exits_of(loop).target = made;
  Values params = first;
  for (u32 i = 0; i < kept.size(); ++i) params[kept[i]] = b.function().params(made)[i];
  scatter(params, old_params, locals);
  rewrite_region(in[loop].body());
  if (follows_copies) b.end();
}

bool Simplifier::never_changes(Value loop, u32 param) const {
  const Args repeats = jumps.repeats(loop);
  return std::all_of(repeats.begin(), repeats.end(), [&](Value repeat) {
    const Value next = in[repeat].args[param];
    return next == in.params(loop)[param] || next == in[loop].args[param];
  });
}

// Jumps

void Simplifier::rewrite_exit(const Inst& exit) {
  land(exits_of(exit.target()), gather(exit.args, carried_.results(exit.target())));
}

void Simplifier::rewrite_repeat(const Inst& repeat) {
  const Value loop = repeat.target();
  Landing& landing = repeats_of(loop);
  Values& values = gather(repeat.args, carried_.params(loop));
  if (!landing.target || b[landing.target].op != Op::Loop) return land(landing, values);

  const std::vector<u32>& kept = kept_params_[in[loop].body()];
  for (u32 i = 0; i < kept.size(); ++i) values[i] = values[kept[i]];
  b.repeat(landing.target, Args(values).first(kept.size()));
}

/// Lasts until the next call.
Simplifier::Values& Simplifier::gather(Args args, Args locals) {
  gathered_.clear();
  for (const Value arg : args) gathered_.push_back(map(arg));
  for (const Value local : locals) gathered_.push_back(map(local));
  return gathered_;
}

void Simplifier::scatter(const Values& values, ir::ValueRange projections, Args locals) {
  for (u32 i = 0; i < projections.size(); ++i) bind(projections[i], values[i]);
  for (u32 i = 0; i < locals.size(); ++i) assign(locals[i], values[projections.size() + i]);
}

void Simplifier::land(Landing& landing, const Values& values) {
  if (landing.arrivals++ == 0) landing.values = values;
  for (size_t i = 0; i < values.size(); ++i) {
    Value& shared = landing.values[i];
    if (!shared || shared == values[i] || b[values[i]].op == Op::Undef) continue;
    shared = b[shared].op == Op::Undef ? values[i] : Value();
  }
  if (landing.target) b.exit(landing.target, values);
}

const Simplifier::Values& Simplifier::close(Landing& landing) {
  if (!landing.target) return landing.values;
  const ir::ValueRange results = b.end();
  for (u32 i = 0; i < results.size(); ++i)
    if (!landing.values[i] || !b.is_visible(landing.values[i])) landing.values[i] = results[i];
  return landing.values;
}

void Simplifier::finish(Value construct) {
  const Values& values = close(exits_of(construct));
  if (b.is_reachable()) scatter(values, in[construct].results, carried_.results(construct));
}

// What holds until the end of the region

void Simplifier::assign(Value value, Value replacement) {
  assigned_.emplace_back(value, map(value));
  bind(value, replacement);
}

void Simplifier::assume(Value condition, bool holds, u32 depth) {
  constexpr u32 kMaxDepth = 4;
  const Inst inst = b[condition];
  if (inst.op == Op::Const || inst.is_vector || depth > kMaxDepth || truths_.grow_to(condition)) return;
  truths_[condition] = b.boolean(holds);
  assumed_.push_back(condition);
  if (inst.op == Op::Inot) assume(inst.operand(), !holds, depth + 1);
  if (inst.op == (holds ? Op::Iand : Op::Ior))
    for (const Value part : inst.args) assume(part, holds, depth + 1);
}

void Simplifier::use_known_conditions(Args args) {
  for (const Value arg : args) {
    if (in.type(arg) != ir::Type::Bool) continue;
    const Value condition = map(arg);
    if (truths_.contains(condition) && truths_[condition]) assign(arg, truths_[condition]);
  }
}

}  // namespace weft::opt
