// First finds the values that would be constant if every counted loop were unrolled, and then follows the indices
// among them back to the loops that they depend on. A wrong guess here costs only time.
#include "opt/loops/unroll_gains.h"

#include <algorithm>

#include "ir/evaluate.h"
#include "opt/paths.h"

namespace weft::opt {
namespace {

using namespace ir;

class GainFinder {
 public:
  GainFinder(const Module& module, const Function& function)
      : gains(function.region_count()),
        module_(module),
        function_(function),
        jumps_(function),
        is_open_(function.size()) {
    // Params start as counters, and a sweep that finds one to be open may open others.
    constexpr u32 kMaxSweeps = 4;
    for (const Value param : function.params()) is_open_[param] = 1;
    for (u32 sweeps = 0; sweeps < kMaxSweeps && std::exchange(has_opened_, false); ++sweeps) {
      tests_ = {};
      indexings_.clear();
      sweep(Function::kBody, Value());
    }
    tests_.seal(function.region_count());
    if (!indexings_.empty()) credit_indexings();
  }

  Table<Region, Gain> gains;

 private:
  bool is_open(Value value) const { return is_open_[value] != 0; }

  void sweep(Region region, Value loop) {
    for (const Value value : function_.instructions(region)) {
      const Inst& inst = function_[value];
      if (inst.op == Op::Loop) {
        sweep_loop(value);
      } else if (has(inst.op, kConstruct)) {
        sweep_branch(value, loop);
      } else if (inst.op == Op::Exit && inst.target() != Function::kBlock) {
        pass_on(inst.args, function_[inst.target()].results);
      } else if (inst.op == Op::Repeat) {
        has_opened_ |= pass_on(inst.args, function_.params(inst.target()));
      } else {
        is_open_[value] = computes_open_value(inst);
        for (const Value result : inst.results) is_open_[result] = 1;
        if (inst.op == Op::Element && !function_.constant(inst.index()) && private_root(value) != nullptr)
          indexings_.push_back(value);
      }
    }
  }

  bool computes_open_value(const Inst& inst) const {
    if (!can_evaluate(inst.op)) return true;
    const size_t open_count = std::count_if(inst.args.begin(), inst.args.end(), [&](Value v) { return is_open(v); });
    // One side is enough to end `i < 8 && x`.
    const bool is_logic = inst.type == Type::Bool && (inst.op == Op::Iand || inst.op == Op::Ior);
    return open_count > (is_logic ? 1 : 0);
  }

  /// Returns whether it opened anything.
  bool pass_on(std::span<const Value> args, ValueRange projections) {
    bool opened = false;
    for (u32 i = 0; i < args.size(); ++i)
      if (is_open(args[i])) opened |= std::exchange(is_open_[projections[i]], 1) == 0;
    return opened;
  }

  void sweep_branch(Value construct, Value loop) {
    const Inst& inst = function_[construct];
    for (const Region region : inst.regions()) sweep(region, loop);
    if (inst.op != Op::If || !loop || is_open(inst.condition())) return;
    gains[function_[loop].body()] = Gain::Branches;
    tests_.add(function_[loop].body(), inst.condition());
  }

  void sweep_loop(Value loop) {
    const Inst& inst = function_[loop];
    gains[inst.body()] = Gain::Impossible;
    pass_on(inst.args, function_.params(loop));
    sweep(inst.body(), loop);
    if ((inst.flags & kDontUnroll) != 0) gains[inst.body()] = Gain::Impossible;
    if (gains[inst.body()] != Gain::Impossible) return;
    for (const Value param : function_.params(loop)) has_opened_ |= std::exchange(is_open_[param], 1) == 0;
  }

  const Variable* private_root(Value ref) const {
    const Variable* variable = variable_of(module_, function_[root_of(function_, ref)]);
    return variable != nullptr && is_private(variable->storage) ? variable : nullptr;
  }

  /// A number for each temporary and each variable.
  u32 object_of(Value ref) const {
    const Value root = root_of(function_, ref);
    return function_[root].op == Op::Temporary ? root.index : function_.size() + function_[root].imm;
  }

  void credit_indexings() {
    const ScalarCounts counts(module_);
    std::vector<bool> stays_in_memory(function_.size() + module_.variables.size());
    for (const Value step : indexings_)
      if (is_open(function_[step].index()) && !counts.is_selectable(function_[step].as<Step>().parent))
        stays_in_memory[object_of(step)] = true;

    credits_ = Table<Value, Gain>(function_.size());
    std::vector<Value> freed;
    for (const Value step : indexings_) {
      const Variable& variable = *private_root(step);
      if (!variable.table.empty()) {
        credit(function_[step].index(), Gain::Table);
      } else if (!stays_in_memory[object_of(step)] && counts.of(variable.type) <= kMaxRegisterScalars) {
        credit(function_[step].index(), Gain::Array);
        freed.push_back(step);
      }
    }
    credit_tiles(freed);
  }

  void credit_tiles(std::span<const Value> steps) {
    std::vector<bool> is_tile(function_.size() + module_.variables.size());
    for (const Value step : steps)
      for (Value at = parent_of(function_, step); at != Function::kBlock; at = parent_of(function_, at))
        if (function_[at].op == Op::Loop && gains[function_[at].body()] < Gain::Table) is_tile[object_of(step)] = true;
    for (const Value step : steps)
      if (is_tile[object_of(step)]) credit(function_[step].index(), Gain::Tile);
  }

  void credit(Value index, Gain gain) {
    std::vector<Value> work{index};
    while (!work.empty()) {
      const Value value = work.back();
      work.pop_back();
      if (is_open(value) || credits_[value] >= gain) continue;
      credits_[value] = gain;
      const Inst& inst = function_[value];
      work.insert(work.end(), inst.args.begin(), inst.args.end());
      if (inst.op == Op::Param || inst.op == Op::Result) credit_projection(value, gain, work);
    }
  }

  void credit_projection(Value value, Gain gain, std::vector<Value>& work) {
    const Value owner = function_[value].target();
    const Inst& inst = function_[owner];
    if (function_[value].op == Op::Result) {
      for (const Value exit : jumps_.exits(owner))
        work.push_back(function_[exit].args[value.index - inst.results.first.index]);
      return;
    }
    const u32 index = value.index - function_.params(owner).first.index;
    work.push_back(inst.args[index]);
    for (const Value repeat : jumps_.repeats(owner)) work.push_back(function_[repeat].args[index]);
    if (gains[inst.body()] == Gain::Impossible || gains[inst.body()] >= gain) return;
    gains[inst.body()] = gain;
    // Its trip count may depend on the loops around it.
    work.insert(work.end(), tests_[inst.body()].begin(), tests_[inst.body()].end());
  }

  const Module& module_;
  const Function& function_;
  const Jumps jumps_;
  Table<Value, u8> is_open_;  // whether a value stays unknown however much is unrolled
  bool has_opened_ = true;
  Groups<Region> tests_;          // the conditions in each loop that are not open
  std::vector<Value> indexings_;  // steps into private memory with an index that is not constant
  Table<Value, Gain> credits_;
};

}  // namespace

Table<Region, Gain> find_unroll_gains(const Module& module, const Function& function) {
  return std::move(GainFinder(module, function).gains);
}

}  // namespace weft::opt
