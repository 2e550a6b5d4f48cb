#include "interp/plan.h"

#include <algorithm>
#include <unordered_map>

#include "base/fail.h"
#include "interp/lanes.h"
#include "interp/memory.h"

namespace weft::interp {
namespace {

using ir::Inst;
using ir::Op;
using ir::Value;

constexpr u32 kMaxDepth = 2048;  // the machine recurses once for each level
constexpr u64 kMaxRowBytes = u64{1} << 30;

// Nothing recurses, so a function's rows and meetings are its own for good.
struct Callee {
  Body body;
  Meeting returned;
  std::vector<Row> params, results;
  u32 depth = 0;  // of its deepest region, through the calls that it makes
  bool is_started = false;
};

struct Planner {
  Plan& plan;
  Table<ir::FunctionId, Callee> callees;
  std::unordered_map<u64, Row> constants;

  Row constant(u64 bits) {
    Row& row = constants[bits];
    if (!row) row = plan.first_bits.add(bits);
    return row;
  }
  const Callee& callee(ir::FunctionId id, u32 depth);
};

// Hands out rows in one pass from top to bottom. A row is free again after the last instruction of its
// value's own region that uses it, directly or in a nested region.
class FunctionPlanner {
 public:
  FunctionPlanner(Planner& planner, const ir::Function& function, u32 call_depth)
      : planner_(planner),
        plan_(planner.plan),
        f_(function),
        call_depth_(call_depth),
        rows_(f_.size()),
        last_user_(f_.size()),
        meetings_(f_.region_count()) {}

  Callee run() {
    find_last_users();
    Callee callee{.returned = meeting_of(ir::Function::kBlock), .is_started = true};
    for (const Value param : f_.params()) callee.params.push_back(rows_[param] = take_row());
    for (size_t i = 0; i < f_.result_types.size(); ++i) returned_.push_back(take_row());
    callee.body = plan_region(ir::Function::kBody);
    callee.results = returned_;
    callee.depth = depth_;
    return callee;
  }

 private:
  void find_last_users() {
    for (const Value user : f_.values()) {
      for (const Value arg : f_[user].args) {
        if (f_[arg].op == Op::Const) continue;
        Value outer = user;
        while (f_[f_[outer].region].depth > f_[f_[arg].region].depth) outer = f_[f_[outer].region].owner;
        last_user_[arg] = outer;
      }
    }
    for (const Value value : f_.values())
      if (last_user_[value]) deaths_.emplace_back(last_user_[value], value);
    std::sort(deaths_.begin(), deaths_.end());
  }

  Row take_row() {
    if (free_.empty()) return plan_.first_bits.add(0);
    const Row row = free_.back();
    free_.pop_back();
    return row;
  }

  void release(Value value) {
    if (rows_[value]) free_.push_back(std::exchange(rows_[value], Row()));
  }

  void release_after(Value user) {
    if (!last_user_[user]) release(user);
    for (const Value result : f_[user].results)
      if (!last_user_[result]) release(result);
    auto death = std::lower_bound(deaths_.begin(), deaths_.end(), std::pair(user, Value(0)));
    // A loop's params last as long as the loop, since a `repeat` anywhere in it writes them.
    for (; death != deaths_.end() && death->first == user; ++death)
      if (f_[death->second].op != Op::Param) release(death->second);
  }

  Row row_of(Value value) {
    switch (f_[value].op) {
      case Op::Const: return planner_.constant(f_[value].imm);
      case Op::Variable: return planner_.constant(Ref::to(ObjectId(f_[value].imm)).bits);
      case Op::Undef: return Plan::kUndefined;
      default: return rows_[value];
    }
  }

  Meeting meeting_of(Value construct) {
    Meeting& meeting = meetings_[f_[construct].body()];
    if (!meeting) meeting = Meeting(std::exchange(plan_.meeting_count, plan_.meeting_count + 2));
    return meeting;
  }

  Action action_for(const Inst& inst) {
    const bool stores = inst.op == Op::Store || inst.op == Op::StoreAt;
    Action action{.op = inst.op,
                  .type = inst.type,
                  .source = stores ? f_.type(inst.args.back()) : f_.source_type(inst.args),
                  .function = &f_,
                  .inst = &inst};
    for (const Value arg : inst.args) action.args.push_back(row_of(arg));
    return action;
  }

  void copy(const Inst& inst, Row to, Row from) {
    if (to != from) actions_.push_back({.op = Op::Set, .result = to, .args = {from}, .function = &f_, .inst = &inst});
  }

  Body plan_region(ir::Region region) {
    reach_depth(f_[region].depth + 1);
    std::vector<Action> outer = std::exchange(actions_, {});
    for (const Value value : f_.instructions(region)) {
      plan_instruction(value);
      release_after(value);
    }
    Waiting& waiting = plan_.waiting.add_default();
    for (const Action& action : actions_) waiting |= action.waiting;
    return plan_.bodies.add(std::exchange(actions_, std::move(outer)));
  }

  void reach_depth(u32 depth) {
    depth_ = std::max(depth_, depth);
    if (call_depth_ + depth > kMaxDepth)
      fail_limit("calls and control flow nest deeper than the limit of {}", kMaxDepth);
  }

  void plan_instruction(Value value) {
    const Inst& inst = f_[value];
    if (inst.is_vector || has(inst.op, ir::kExpanded))
      fail_internal("the interpreter was given {}{}", inst.is_vector ? "a vector " : "an unexpanded ",
                    name_of(inst.op));
    for (const Value result : inst.results) rows_[result] = take_row();
    switch (inst.op) {
      case Op::Variable: return;
      case Op::Block:
      case Op::If:
      case Op::Loop: return plan_construct(value);
      case Op::Exit: return plan_exit(inst);
      case Op::Repeat: return plan_repeat(inst);
      case Op::Call: return plan_call(inst);
      case Op::Local:
      case Op::Get: return copy(inst, rows_[value] = take_row(), row_of(inst.args[0]));
      case Op::Set: return copy(inst, row_of(inst.args[0]), row_of(inst.args[1]));
      default: break;
    }
    Action action = action_for(inst);
    if (inst.type != ir::Type::Void) action.result = rows_[value] = take_row();
    for (const Value result : inst.results) action.results.push_back(rows_[result]);
    if (has(inst.op, ir::kAlu)) action.evaluate_row = row_evaluator(inst.op, action.source, inst.type);
    action.waiting.has_barrier = inst.op == Op::Barrier && inst.as<ir::Fence>().execution >= ir::Scope::Workgroup;
    action.waiting.polls =
        last_user_[value] && (inst.op == Op::Atomic || (inst.op == Op::Load && (inst.flags & ir::kVolatile) != 0));
    if (inst.op == Op::Temporary) action.object = plan_.objects.add(ir::VariableId(inst.imm));
    actions_.push_back(std::move(action));
  }

  void plan_construct(Value construct) {
    const Inst& inst = f_[construct];
    const ir::ValueRange params = f_.params(construct);
    for (u32 i = 0; i < params.size(); ++i) copy(inst, rows_[params[i]] = take_row(), row_of(inst.args[i]));
    Action action = action_for(inst);
    action.meeting = meeting_of(construct);
    action.body = plan_region(inst.body());
    if (inst.op == Op::If) action.else_body = plan_region(inst.else_body());
    action.waiting = plan_.waiting[action.body];
    if (action.else_body) action.waiting |= plan_.waiting[action.else_body];
    action.waiting.may_spin |= inst.op == Op::Loop && action.waiting.polls;
    actions_.push_back(std::move(action));
    for (const Value param : params) release(param);
  }

  void plan_exit(const Inst& inst) {
    const bool returns = inst.target() == ir::Function::kBlock;
    for (u32 i = 0; i < inst.args.size(); ++i)
      copy(inst, returns ? returned_[i] : rows_[f_[inst.target()].results[i]], row_of(inst.args[i]));
    actions_.push_back({.op = Op::Exit, .function = &f_, .inst = &inst, .meeting = meeting_of(inst.target())});
  }

  // Params may trade places, so those that are operands are first set aside.
  void plan_repeat(const Inst& inst) {
    const ir::ValueRange params = f_.params(inst.target());
    std::vector<Row> sources, set_aside;
    for (u32 i = 0; i < params.size(); ++i) {
      sources.push_back(row_of(inst.args[i]));
      if (f_[inst.args[i]].op != Op::Param || inst.args[i] == params[i]) continue;
      set_aside.push_back(take_row());
      copy(inst, set_aside.back(), sources.back());
      sources.back() = set_aside.back();
    }
    for (u32 i = 0; i < params.size(); ++i) copy(inst, rows_[params[i]], sources[i]);
    free_.insert(free_.end(), set_aside.begin(), set_aside.end());
    const Meeting trip_end(meeting_of(inst.target()).index + 1);
    actions_.push_back({.op = Op::Repeat, .function = &f_, .inst = &inst, .meeting = trip_end});
  }

  void plan_call(const Inst& inst) {
    const u32 depth = f_[inst.region].depth + 1;
    const Callee& callee = planner_.callee(ir::FunctionId(inst.imm), call_depth_ + depth);
    reach_depth(depth + callee.depth);
    Action action = action_for(inst);
    for (u32 i = 0; i < action.args.size(); ++i) copy(inst, callee.params[i], action.args[i]);
    action.body = callee.body;
    action.meeting = callee.returned;
    action.waiting = plan_.waiting[callee.body];
    actions_.push_back(std::move(action));
    for (u32 i = 0; i < inst.results.size(); ++i) copy(inst, rows_[inst.results[i]], callee.results[i]);
  }

  Planner& planner_;
  Plan& plan_;
  const ir::Function& f_;
  const u32 call_depth_;
  u32 depth_ = 0;
  Table<Value, Row> rows_;
  Table<Value, Value> last_user_;
  std::vector<std::pair<Value, Value>> deaths_;  // (last user, value), sorted
  Table<ir::Region, Meeting> meetings_;
  std::vector<Row> free_, returned_;
  std::vector<Action> actions_;  // of the region that is being planned
};

const Callee& Planner::callee(ir::FunctionId id, u32 depth) {
  const ir::Function& function = plan.module.functions[id];
  if (callees[id].body) return callees[id];
  if (std::exchange(callees[id].is_started, true)) fail_invalid("the function `{}` is recursive", function.name);
  return callees[id] = FunctionPlanner(*this, function, depth).run();
}

}  // namespace

Plan::Plan(const ir::Module& planned)
    : module(planned),
      local_size(module.local_size()),
      invocations(module.invocation_count()),
      layouts(module.layouts()) {
  // Specialising has checked the sizes against the limits.
  if (module.subgroup_size == 0 || invocations > kMaxInvocations)
    fail_internal("the interpreter was given a module that is not specialised");
  for (const ir::DataType& type : module.types) lengths.add(type.length ? module.value_of(type.length) : 0);
  for (const ir::VariableId id : module.variables.ids()) objects.add(id);

  Planner planner{*this, Table<ir::FunctionId, Callee>(module.functions.size())};
  planner.constant(0);  // kZero
  first_bits.add(0);    // kUndefined
  const Callee& entry = planner.callee(module.entry, 0);
  start = {.op = Op::Block, .body = entry.body, .meeting = entry.returned, .waiting = waiting[entry.body]};
  if (u64{first_bits.size()} * invocations * sizeof(u64) > kMaxRowBytes)
    fail_limit("a workgroup's live values need more than the interpreter's limit of {} bytes", kMaxRowBytes);
}

}  // namespace weft::interp
