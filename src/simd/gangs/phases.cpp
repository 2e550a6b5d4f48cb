#include "simd/gangs/phases.h"

#include <algorithm>
#include <map>

#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

constexpr u32 kMaxRecomputedOps = 24;
constexpr u32 kNoSlot = ~0U;

// Whether it gives the same result at the start of its phase.
bool can_run_early(const Inst& inst, bool follows_effect) {
  return has(inst.op, kPure) || (inst.op == Op::LoadAt && (!follows_effect || (inst.flags & kInvariant) != 0));
}

u32 words_of(Type type) { return bit_width(type) == 64 ? 2 : 1; }

}  // namespace

Phases::Phases(const Function& function, const Shapes& shapes, const Shapes& in_gang)
    : function_(function),
      shapes_(shapes),
      holds_barrier_(find_barrier_holders(function)),
      jump_depths_(find_jump_depths(function)),
      last_users_(find_last_users(function)),
      kinds_(function.size()),
      is_boundary_(function.size()),
      costs_(function.size()),
      slots_(function.size(), kNoSlot) {
  for (const Value value : function.values())
    if (function[value].op == Op::Const || function[value].op == Op::Undef) kinds_[value] = Kind::Outer;
  for (const Value param : function.params()) kinds_[param] = Kind::Outer;
  plan_region(Function::kBody);
  keep_scalars(in_gang);
  assign_slots();
}

bool Phases::is_received_at_boundary(Value value) const {
  const Inst& inst = function_[value];
  return (inst.op == Op::Param || inst.op == Op::Result) && is_boundary(inst.target());
}

// A scalar has the room of all its lanes.
u32 Phases::slot_count(Value value) const {
  const bool is_scalar = kinds_[value] == Kind::SavedPerVector || kinds_[value] == Kind::SavedPerGang;
  return is_scalar ? 1 : words_of(function_.type(value));
}

// Were an address to come back as a vector, each load from it would be a gather.
void Phases::keep_scalars(const Shapes& in_gang) {
  for (const Value value : function_.values()) {
    if (kinds_[value] != Kind::Saved || is_received_at_boundary(value) || slots_[value] != kNoSlot ||
        !in_gang[value].is_scalar())
      continue;
    kinds_[value] = in_gang[value].is_uniform() ? Kind::SavedPerGang : Kind::SavedPerVector;
  }
}

// The instruction after which each value's slot is free. One that passes through a boundary keeps its slot.
Table<Value, Value> Phases::find_slot_ends() const {
  Table<Value, Value> ends(function_.size());
  for (const Value value : function_.values()) {
    if (kinds_[value] < Kind::Saved || kinds_[value] == Kind::SavedOnce || is_received_at_boundary(value) ||
        slot_count(value) != 1)
      continue;
    Value& end = ends[value] = last_users_[value];
    for (Value around = opt::parent_of(function_, end); around > value; around = opt::parent_of(function_, around))
      if (function_[around].op == Op::Loop) end = opt::end_of(function_, around);
  }
  for (const Value value : function_.values())
    if (function_[value].op == Op::Exit && is_boundary(value))
      for (const Value arg : function_[value].args) ends[arg] = {};
  return ends;
}

// A linear scan, which keeps a long row of phases in a small part of the cache.
void Phases::assign_slots() {
  const Table<Value, Value> ends = find_slot_ends();
  std::multimap<Value, u32> taken_until;
  for (const Value value : function_.values()) {
    if (function_[value].op == Op::Exit && is_boundary(value)) share_slots_with_results(function_[value]);
    if (slots_[value] != kNoSlot || kinds_[value] < Kind::Saved) continue;
    if (const auto first = taken_until.begin(); ends[value] && first != taken_until.end() && first->first <= value) {
      slots_[value] = taken_until.extract(first).mapped();
    } else {
      u32& words = kinds_[value] == Kind::SavedOnce ? saved_once_words_ : saved_words_;
      slots_[value] = std::exchange(words, words + slot_count(value));
    }
    if (ends[value]) taken_until.emplace(ends[value], slots_[value]);
  }
}

bool Phases::leaves_itself(Value construct) const {
  for (const Region region : function_[construct].regions())
    if (jump_depths_[region] < function_[region].depth) return true;
  return false;
}

void Phases::plan_region(Region region) {
  Value phase_start = function_[region].first;
  bool follows_effect = false;
  for (const Value value : function_.instructions(region)) {
    const Op op = function_[value].op;
    if (holds_barrier_[value] == 0 && !has(op, kTerminator) && !leaves_itself(value)) {
      kinds_[value] = has(op, kConstruct) ? classify_construct(value, follows_effect) : classify(value, follows_effect);
      if (kinds_[value] == Kind::Outer)
        for (const Value result : function_[value].results) kinds_[result] = Kind::Outer;
      follows_effect |= has(op, kEffect) || (has(op, kConstruct) && kinds_[value] != Kind::Outer);
      continue;
    }
    for (Value inner = phase_start; inner != value; inner = function_[inner].next) {
      save_if_needed(inner, value);
      for (const Value result : function_[inner].results) save_if_needed(result, value);
    }
    plan_boundary(value);
    phase_start = function_[value].next;
    follows_effect = false;
  }
}

void Phases::plan_boundary(Value value) {
  const Inst& inst = function_[value];
  is_boundary_[value] = 1;
  const auto plan_receivers = [&](ValueRange receivers) {
    for (const Value receiver : receivers)
      kinds_[receiver] = shapes_[receiver].is_uniform() ? Kind::Outer : Kind::Saved;
  };
  if (inst.op == Op::Loop) plan_receivers(function_.params(value));
  if (inst.op == Op::Repeat) share_slots_with_params(value);
  plan_receivers(inst.results);
  for (const Region region : inst.regions()) plan_region(region);
}

Phases::Kind Phases::classify(Value value, bool follows_effect) {
  const Inst& inst = function_[value];
  if (!can_run_early(inst, follows_effect)) return Kind::Inner;
  u32 cost = 1;
  bool is_outer = shapes_[value].is_uniform();
  for (const Value arg : inst.args) {
    if (kinds_[arg] != Kind::Outer && kinds_[arg] != Kind::Recomputed) return Kind::Inner;
    is_outer &= kinds_[arg] == Kind::Outer;
    cost += costs_[arg];
  }
  if (is_outer) return Kind::Outer;
  if (!has(inst.op, kPure) || cost > kMaxRecomputedOps || is_float(inst.type)) return Kind::Inner;
  costs_[value] = static_cast<u8>(cost);
  return Kind::Recomputed;
}

Phases::Kind Phases::classify_construct(Value construct, bool follows_effect) const {
  for (const Value value : ValueRange{construct, function_[construct].next.index - construct.index}) {
    const Inst& inst = function_[value];
    const bool is_control =
        has(inst.op, kConstruct) || has(inst.op, kTerminator) || inst.op == Op::Param || inst.op == Op::Result;
    const auto is_at_hand = [&](Value arg) { return arg > construct || kinds_[arg] == Kind::Outer; };
    if (!shapes_[value].is_uniform() || !(is_control || can_run_early(inst, follows_effect)) ||
        !std::ranges::all_of(inst.args, is_at_hand))
      return Kind::Inner;
  }
  return Kind::Outer;
}

// What a boundary passes on to a slot, the phase before it stores there.
void Phases::save_if_needed(Value value, Value boundary) {
  const Value user = last_users_[value];
  if (kinds_[value] != Kind::Inner || !user || user < boundary) return;
  if (shapes_[value].is_uniform()) {
    kinds_[value] = Kind::SavedOnce;
  } else if (user > boundary) {
    kinds_[value] = Kind::Saved;
  }
}

// What a construct's only exit passes on can stay where it is.
void Phases::share_slots_with_results(const Inst& exit) {
  const Inst& construct = function_[exit.target()];
  for (u32 i = 0; i < construct.results.size() && construct.exit_count == 1; ++i) {
    const Value arg = exit.args[i], result = construct.results[i];
    if (kinds_[arg] == Kind::Saved && kinds_[result] == Kind::Saved && arg > exit.target())
      slots_[result] = slots_[arg];
  }
}

// A value for the next trip can go straight to its param's slot, once nothing reads the param any more.
void Phases::share_slots_with_params(Value repeat) {
  const Inst& inst = function_[repeat];
  if (inst.region != function_[inst.target()].body()) return;
  for (u32 i = 0; i < inst.args.size(); ++i) {
    const Value param = function_.params(inst.target())[i], next = inst.args[i];
    const Inst& definition = function_[next];
    const bool is_from_boundary =
        definition.op == Op::Param || (definition.op == Op::Result && is_boundary(definition.target()));
    if (kinds_[param] != Kind::Saved || kinds_[next] != Kind::Saved || slots_[next] != kNoSlot || is_from_boundary ||
        definition.region != inst.region || (last_users_[param] && last_users_[param] > next))
      continue;
    slots_[param] = slots_[next] = std::exchange(saved_words_, saved_words_ + words_of(function_.type(param)));
  }
}

}  // namespace weft::simd
