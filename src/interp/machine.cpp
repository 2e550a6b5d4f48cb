#include "interp/machine.h"

#include <algorithm>

#include "base/fail.h"
#include "interp/words.h"

namespace weft::interp {

using ir::Op;

Machine::Machine(const Plan& plan, Watcher* watcher)
    : plan_(plan),
      watcher_(watcher),
      memory_(plan),
      meetings_(plan.meeting_count),
      everyone_(Lanes::first(plan.invocations)),
      targets_(plan.invocations) {
  const std::array<u32, 3>& size = plan.local_size;
  for (u32 lane = 0; lane < plan.invocations; ++lane)
    local_ids_.push_back({lane % size[0], lane / size[0] % size[1], lane / size[0] / size[1]});
  rows_.reserve(size_t{plan.first_bits.size()} * plan.invocations);
  for (const u64 bits : plan.first_bits) rows_.insert(rows_.end(), plan.invocations, bits);
}

void Machine::bind(const abi::Launch& launch) {
  launch_ = &launch;
  memory_.bind(launch);
}

void Machine::run_workgroup(std::array<u32, 3> group) {
  group_ = group;
  memory_.start_workgroup();
  active_ = everyone_;
  is_one_subgroups_turn_ = false;
  run_construct(plan_.start);
}

void Machine::run(Body body) {
  std::span<const Action> left = plan_.bodies[body];
  if (!plan_.waiting[body].may_spin || is_one_subgroups_turn_) return run(left);
  while (!left.empty()) {
    Waiting waiting;
    size_t count = 0;
    for (; count < left.size() && !left[count].waiting.has_barrier; ++count) waiting |= left[count].waiting;
    count = std::max<size_t>(count, 1);
    waiting.may_spin ? run_in_turns(left.first(count)) : run(left.first(count));
    left = left.subspan(count);
  }
}

void Machine::run_in_turns(std::span<const Action> actions) {
  const u32 size = plan_.module.subgroup_size;
  const Lanes entering = active_.set();
  Lanes leaving;
  is_one_subgroups_turn_ = true;
  for (u32 first = 0; first < plan_.invocations; first += size) {
    active_ = entering.only_subgroup(first, size);
    run(actions);
    leaving.insert(active_.set());
  }
  is_one_subgroups_turn_ = false;
  active_ = leaving;
}

void Machine::run(std::span<const Action> actions) {
  for (const Action& action : actions) {
    if (active_.empty()) return;
    if (action.op == Op::Load || action.op == Op::Store || action.op == Op::Atomic) find_targets(action);
    if (watcher_ != nullptr) watcher_->before(action);
    run(action);
  }
}

void Machine::run(const Action& action) {
  if (has(action.op, ir::kAlu)) return run_alu(action);
  switch (action.op) {
    case Op::Set: return run_copy(action);
    case Op::Block:
    case Op::If:
    case Op::Loop:
    case Op::Call: return run_construct(action);
    case Op::Exit:
    case Op::Repeat: return meetings_[action.meeting].insert(active_.set());
    case Op::Temporary:
    case Op::Deref:
    case Op::Member:
    case Op::Neighbour:
    case Op::Address:
    case Op::ArrayLength:
    case Op::Descriptor: return run_path(action);
    case Op::Element: return run_element(action);
    case Op::Load:
    case Op::Store:
    case Op::Atomic: return run_access(action);
    case Op::LoadAt:
    case Op::StoreAt:
    case Op::AtomicAt: return run_access_at(action);
    case Op::CallRoutine:
    case Op::CallPure: return run_routine(action);
    case Op::Barrier:
    case Op::Fence: return run_fence(action.inst->as<ir::Fence>());
    case Op::Cold: return;
    case Op::Ballot:
    case Op::ReadFirst:
    case Op::Shuffle:
    case Op::Reduce:
    case Op::InclusiveScan:
    case Op::ExclusiveScan: return run_subgroup(action);
    case Op::FirstBit:
      return each_lane(action, [bits = row(action.args[0])](u32 lane) { return std::countr_zero(bits[lane]); });
    case Op::Unreachable: return;
    default: return run_identity(action);
  }
}

// Every region ends by sending its invocations to a meeting.
void Machine::run_construct(const Action& action) {
  meetings_[action.meeting] = {};
  Lanes& waiting = meetings_[Meeting(action.meeting.index + 1)];
  if (action.op == Op::If) {
    waiting = active_.set();
    active_ = waiting.where(row(action.args[0]));
    waiting.erase(active_.set());
    run(action.body);
    active_ = waiting;
    run(action.else_body);
  } else if (action.op == Op::Loop) {
    while (!active_.empty()) {
      waiting = {};
      run(action.body);
      active_ = waiting;
    }
  } else {
    run(action.body);
  }
  active_ = meetings_[action.meeting];
}

void Machine::run_copy(const Action& action) {
  const u64* from = row(action.args[0]);
  u64* to = results_of(action);
  for (const Lanes::Run run : active_.runs()) std::copy(from + run.begin, from + run.end, to + run.begin);
}

// An inactive lane's entry of a new value is never read, so it does no harm to compute it.
void Machine::run_alu(const Action& action) {
  active_.for_each_cover([&](u32 begin, u32 end) {
    std::array<const u64*, 4> in{};
    for (size_t i = 0; i < in.size(); ++i) in[i] = row(i < action.args.size() ? action.args[i] : Plan::kZero) + begin;
    u64* out = results_of(action) + begin;
    if (action.evaluate_row != nullptr) return action.evaluate_row(out, in, end - begin);
    for (u32 i = 0; i < end - begin; ++i)
      out[i] = evaluate(action.op, action.source, action.type, {in[0][i], in[1][i], in[2][i], in[3][i]});
  });
}

void Machine::fill(const Action& action, u64 bits) {
  each_lane(action, [=](u32) { return bits; });
}

void Machine::run_identity(const Action& action) {
  const u32 axis = action.inst->imm, size = plan_.module.subgroup_size;
  switch (action.op) {
    case Op::LocalIndex: return each_lane(action, [](u32 lane) { return lane; });
    case Op::LocalId: return each_lane(action, [&](u32 lane) { return local_id(lane, axis); });
    case Op::GlobalId:
      return each_lane(action, [&](u32 lane) { return group_[axis] * plan_.local_size[axis] + local_id(lane, axis); });
    case Op::GroupId: return fill(action, group_[axis]);
    case Op::GroupCount: return fill(action, launch_->group_count[axis]);
    case Op::SubgroupId: return each_lane(action, [=](u32 lane) { return lane >> std::countr_zero(size); });
    case Op::SubgroupLane: return each_lane(action, [=](u32 lane) { return lane & (size - 1); });
    case Op::LaunchBase: return fill(action, reinterpret_cast<u64>(launch_));
    default: fail_unsupported("the interpreter cannot run {}", name_of(action.op));
  }
}

}  // namespace weft::interp
