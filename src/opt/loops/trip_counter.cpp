#include "opt/loops/trip_counter.h"

#include <algorithm>

#include "ir/evaluate.h"
#include "opt/cost.h"

namespace weft::opt {

using ir::Inst;
using ir::Op;
using ir::Value;

namespace {

struct Allowance {
  u32 trips;
  u32 growth;  // in instructions, with inner loops included
};

constexpr Allowance kForShortLoop{16, 600};
constexpr Allowance kForTinyBody{32, 250};
constexpr Allowance kForStraightHintOrTable{64, 1500};
constexpr Allowance kForStraightArray{32, 12000};
constexpr Allowance kForLongArray{1024, 800};      // with so many trips the array would only be spilled again
constexpr Allowance kForBranchingTile{128, 3000};  // such as the loop that stores a tile within a matrix's edges
constexpr Allowance kWithBarrier{16, 150};         // each copy of a barrier is one more loop over the workgroup

// A branch that stays may need masks, and a second version for when all lanes take it.
constexpr u32 kBranchCost = 12;
constexpr u32 kStraightRun = 40;  // code with more branches than one in this many is not straight

/// Steps for all of a function's loops together, which keeps nests of them from taking exponential time.
i64 fuel_for(const ir::Function& function) { return 1'000'000 + i64{16} * function.size(); }

u32 span_of(const ir::Function& function, Value loop) { return end_of(function, loop).index - loop.index; }

}  // namespace

TripCounter::TripCounter(const ir::Module& module, const ir::Function& function)
    : function_(function),
      gains_(find_unroll_gains(module, function)),
      values_(function.size()),
      exits_(function.region_count()),
      repeats_(function.region_count()),
      fuel_(fuel_for(function)) {}

u32 TripCounter::trips_to_unroll(Value loop, u32 room, Surroundings* surroundings) {
  room_ = room;
  outermost_ = loop;
  surroundings_ = surroundings;
  tally_ = {};
  return run_loop(loop);
}

u32 TripCounter::growth() const { return tally_.size - std::min(tally_.size, span_of(function_, outermost_)); }

/// The size that the loop may reach in this many trips.
u32 TripCounter::budget(Value loop, u32 trips, Tally made) const {
  const auto allowed = [&](Allowance allowance) { return trips <= allowance.trips ? allowance.growth : 0; };
  const Gain gain = gains_[function_[loop].body()];
  u32 most = std::max(allowed(kForShortLoop), allowed(kForTinyBody));
  if (made.branches * kStraightRun <= made.size) {
    const bool is_hinted = (function_[loop].flags & ir::kUnroll) != 0;
    if (gain == Gain::Table || is_hinted) most = std::max(most, allowed(kForStraightHintOrTable));
    if (gain >= Gain::Array) most = std::max(allowed(kForStraightArray), allowed(kForLongArray));
  } else if (gain == Gain::Tile) {
    most = allowed(kForBranchingTile);
  }
  if (made.barriers != 0) most = allowed(kWithBarrier);
  return most == 0 ? 0 : span_of(function_, loop) + std::min(most, room_);
}

u32 TripCounter::run_loop(Value loop) {
  const Inst& inst = function_[loop];
  if (gains_[inst.body()] == Gain::Impossible) return 0;
  const Tally before = tally_;
  Join& next = repeats_[inst.body()];
  next.is_reached = false;
  join(next, inst.args);

  for (u32 starts = 1;; ++starts) {
    for (u32 i = 0; i < next.values.size(); ++i) values_[function_.params(loop)[i]] = next.values[i];
    next.is_reached = false;
    innermost_ = loop;
    const u32 decisions_before = decision_count_;
    if (!run_region(inst.body())) return 0;
    // The last start is mostly just the test that ends the loop.
    const u32 trips = next.is_reached ? starts : starts - 1;
    const Tally made = tally_ - before;
    if (starts > 1 && made.size >= budget(loop, trips, made)) return 0;
    if (!next.is_reached) return starts;
    if (decision_count_ == decisions_before) return 0;
  }
}

/// Returns false to give up.
bool TripCounter::run_region(ir::Region region) {
  for (const Value value : function_.instructions(region)) {
    const Inst& inst = function_[value];
    if (--fuel_ < 0) return false;
    if (has(inst.op, ir::kConstruct)) {
      if (!run_construct(value)) return false;
      if (!exits_[inst.body()].is_reached) break;
    } else if (inst.op == Op::Exit || inst.op == Op::Repeat) {
      if (inst.target() >= outermost_)
        join((inst.op == Op::Exit ? exits_ : repeats_)[function_[inst.target()].body()], inst.args);
    } else {
      run_op(value);
    }
  }
  return true;
}

bool TripCounter::run_construct(Value construct) {
  const Inst& inst = function_[construct];
  Join& exits = exits_[inst.body()];
  exits.is_reached = false;
  if (inst.op == Op::Loop) {
    if (!run_inner_loop(construct)) return false;
  } else if (const Known condition = inst.op == Op::If ? known(inst.condition()) : Known()) {
    ++decision_count_;
    if (!run_region(*condition != 0 ? inst.body() : inst.else_body())) return false;
  } else {
    tally_.size += inst.op == Op::If ? kBranchCost : 0;
    tally_.branches += inst.op == Op::If;
    for (const ir::Region region : inst.regions())
      if (!run_region(region)) return false;
  }
  for (u32 i = 0; exits.is_reached && i < inst.results.size(); ++i) values_[inst.results[i]] = exits.values[i];
  return true;
}

bool TripCounter::run_inner_loop(Value loop) {
  const Value outer = innermost_;
  const Tally before = tally_;
  const u32 trips = run_loop(loop);
  innermost_ = outer;
  if (trips != 0) return true;

  // Copies of a loop that stays are worth having only if they free an array.
  if (gains_[function_[outer].body()] < Gain::Array || function_[loop].exit_count == 0) return false;
  tally_ = {before.size + span_of(function_, loop), before.branches + 1, before.barriers};
  const auto count_barrier = [&](Value value) { tally_.barriers += is_workgroup_barrier(function_[value]); };
  for_each_instruction(function_, count_barrier, function_[loop].body());
  fuel_ -= span_of(function_, loop);
  exits_[function_[loop].body()] = {true, std::vector<Known>(function_[loop].results.size())};
  return true;
}

void TripCounter::run_op(Value value) {
  const Inst& inst = function_[value];
  Known& result = values_[value] = std::nullopt;
  if (can_evaluate(inst.op)) {
    ir::Operands operands{};
    bool all_known = true;
    for (size_t i = 0; i < inst.args.size(); ++i) {
      const Known operand = known(inst.args[i]);
      all_known &= operand.has_value();
      operands[i] = operand.value_or(0);
      const bool settles = inst.type == ir::Type::Bool && operand && inst.op == (*operand != 0 ? Op::Ior : Op::Iand);
      if (settles) result = operand;
      if (i == 0 && operand && inst.op == Op::Bcsel) return void(result = known(inst.args[*operand != 0 ? 1 : 2]));
    }
    if (all_known) result = evaluate(inst.op, function_.type(inst.operand()), inst.type, operands);
  }
  if (!result) tally_.size += cost_of(inst.op);
  tally_.barriers += is_workgroup_barrier(inst);
}

void TripCounter::join(Join& place, std::span<const Value> args) {
  place.values.resize(args.size());
  for (size_t i = 0; i < args.size(); ++i) {
    const Known value = known(args[i]);
    place.values[i] = !place.is_reached || place.values[i] == value ? value : std::nullopt;
  }
  place.is_reached = true;
}

TripCounter::Known TripCounter::known(Value value) const {
  if (function_[value].op == Op::Const) return function_[value].imm;
  if (value > outermost_) return values_[value];
  return surroundings_ != nullptr ? surroundings_->known(value) : std::nullopt;
}

}  // namespace weft::opt
