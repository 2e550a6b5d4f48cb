// Thread loops with deep fission (Stratton et al., "MCUDA: An Efficient Implementation of CUDA Kernels for Multi-core
// CPUs", LCPC 2008). One thread owns a workgroup, so a barrier is only the end of one loop over its gangs and the start
// of the next.
//
//   x = a[i]; s[l] = x;            for each gang { x = a[i]; s[l] = x; saved[l] = x; }
//   barrier();               =>
//   a[i] = x + s[63 - l];          for each gang { a[i] = saved[l] + s[63 - l]; }
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "ir/rewriter.h"
#include "simd/gangs/barriers.h"
#include "simd/gangs/batches.h"
#include "simd/gangs/phases.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

enum EntryParam : u32 { kLaunch, kScratch, kFirstX, kEndX, kY, kZ };
constexpr std::array kEntryTypes{Type::I64, Type::I64, Type::I32, Type::I32, Type::I32, Type::I32};

// Runs a program that needs no cutting: it has no barrier, or its workgroup is one gang.
class GangLooper : public Rewriter {
 public:
  GangLooper(const Module& module, const GangPlan& plan, Value group_x, Builder& builder)
      : Rewriter(module.main(), builder),
        count_(module.invocation_count()),
        gang_size_(plan.gang_size),
        to_run_(invocations_to_run(b, module, plan, b.alu(Op::Isub, {b.function().params()[kEndX], group_x}))),
        is_narrow_(plan.gang_size < plan.gang_lanes()),
        group_x_(group_x) {}

  void run_workgroup(Args views) {
    begin_gangs(to_run_);
    run_inline(views);
    end_gangs();
  }

 protected:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    const ValueRange params = b.function().params();
    switch (inst.op) {
      case Op::LaunchBase: return bind(value, params[kLaunch]);
      case Op::ScratchBase: return bind(value, params[kScratch]);
      case Op::GroupEnd: return bind(value, params[kEndX]);
      case Op::GroupId: return bind(value, inst.imm == 0 ? group_x_ : params[kY + inst.imm - 1]);
      case Op::LocalIndex: return bind(value, local_index_);
      default: return copy(value);
    }
  }

  // Gangs that start at `limit` or later are left out.
  void begin_gangs(Value limit) {
    first_index_ = b.word(0);
    gang_loop_ = {};
    if (count_ > gang_size_) {
      gang_loop_ = b.begin_loop({first_index_});
      first_index_ = b.function().params(gang_loop_)[0];
    }
    limit_ = limit;
    lane_ = b.emit(Op::GangLane, Type::I32);
    local_index_ = b.alu(Op::Iadd, {first_index_, lane_});
    if (is_narrow_) b.begin_if(b.emit(Op::InRange, Type::Bool, {lane_, b.word(gang_size_)}));
    if (count_ % gang_size_ != 0) b.begin_if(b.emit(Op::InRange, Type::Bool, {local_index_, b.word(count_)}));
  }

  void end_gangs() {
    if (count_ % gang_size_ != 0) b.end();
    if (is_narrow_) b.end();
    if (!gang_loop_) return;
    const Value next = b.alu(Op::Iadd, {first_index_, b.word(gang_size_)});
    b.exit_if(b.alu(Op::Uge, {next, limit_}), gang_loop_);
    b.repeat(gang_loop_, {next});
    b.end();
  }

  u32 count_;
  u32 gang_size_;
  Value to_run_;
  Value first_index_;
  Value lane_;  // in the gang
  Value local_index_;

 private:
  bool is_narrow_;
  Value group_x_;
  Value gang_loop_;
  Value limit_;
};

class PhaseLooper : public GangLooper {
  using Kind = Phases::Kind;

 public:
  PhaseLooper(Module& module, const Shapes& shapes, const GangPlan& plan, Value group_x, Builder& builder)
      : GangLooper(module, plan, group_x, builder),
        phases_(in, shapes, Shapes::of_gang(in, plan.gang_lanes(), plan.target.lanes, module.subgroup_size)),
        lanes_(std::min(plan.target.lanes, gang_size_)),
        fetched_in_(in.size()),
        once_start_(reserve_scratch(module, 4 * phases_.saved_once_words())),
        saved_start_(reserve_scratch(module, u64{4} * phases_.saved_words() * (count_ + gang_size_))) {}

  void run_workgroup(Args views) { run_inline(views); }

 private:
  void rewrite_region(Region region) override {
    if (region != Function::kBody && !phases_.is_boundary(in[region].owner)) return Rewriter::rewrite_region(region);
    Value start = in[region].first;
    for (const Value value : in.instructions(region)) {
      if (!b.is_reachable()) return;
      if (!phases_.is_boundary(value)) {
        if (phases_.kind(value) == Kind::Outer) rewrite(value);
        continue;
      }
      run_phase(start, value);
      cross(value);
      start = in[value].next;
    }
  }

  bool needs_passing(Value arg, Value receiver) const {
    if (phases_.kind(receiver) != Kind::Saved || in[arg].op == Op::Undef) return false;
    return phases_.kind(arg) != Kind::Saved || phases_.slot(arg) != phases_.slot(receiver);
  }

  void run_phase(Value start, Value boundary) {
    std::vector<Value> work;
    for (Value value = start; value != boundary; value = in[value].next)
      if (phases_.kind(value) != Kind::Outer && phases_.kind(value) != Kind::Recomputed) work.push_back(value);
    std::vector<std::pair<Value, Value>> passes;
    const ValueRange receivers = in.receivers(boundary);
    for (u32 i = 0; i < receivers.size(); ++i)
      if (needs_passing(in[boundary].args[i], receivers[i])) passes.emplace_back(in[boundary].args[i], receivers[i]);
    if (work.empty() && passes.empty()) return;

    ++phase_;
    phase_start_ = start;
    const auto guard = work.size() == 1 && passes.empty() ? find_guard(work[0]) : std::nullopt;
    if (guard && guard->picks_one) return run_for_one(work[0], guard->bound);
    begin_gangs(guard ? b.alu(Op::Umin, {guard->bound, to_run_}) : to_run_);
    for (const Value value : work) {
      fetch_operands_within(value);
      rewrite(value);
      if (!b.is_reachable()) break;
      save(value);
      for (const Value result : in[value].results) save(result);
    }
    if (b.is_reachable()) {
      for (const auto& pass : passes) fetch(pass.first);
      for (const auto& [arg, receiver] : passes) store_slot(receiver, map(arg));
    }
    end_gangs();
  }

  // An `if` that does nothing unless the local index is below a uniform bound, or equal to it.
  struct Guard {
    Value bound;
    bool picks_one;
  };
  std::optional<Guard> find_guard(Value value) {
    const Inst& inst = in[value];
    if (inst.op != Op::If || !inst.results.empty() || !has(in[in[inst.else_body()].first].op, kTerminator))
      return std::nullopt;
    const Inst& test = in[inst.condition()];
    if (test.op != Op::Ult && test.op != Op::Ilt && test.op != Op::Ieq) return std::nullopt;
    const bool is_swapped = test.op == Op::Ieq && in[test.right()].op == Op::LocalIndex;
    const Value index = is_swapped ? test.right() : test.left(), bound = is_swapped ? test.left() : test.right();
    if (in[index].op != Op::LocalIndex || phases_.kind(bound) != Kind::Outer) return std::nullopt;
    return Guard{map(bound), test.op == Op::Ieq};
  }

  // With its index known, the one invocation's work is uniform, and becomes scalar code.
  void run_for_one(Value guard, Value index) {
    bool needs_its_lane = false;
    for (u32 i = guard.index; i < in[guard].next.index; ++i) needs_its_lane |= is_subgroup_op(in[Value(i)].op);
    const Value lane = b.emit(Op::GangLane, Type::I32);
    first_index_ = b.alu(Op::Iand, {index, b.word(-gang_size_)});
    lane_ = needs_its_lane ? lane : b.alu(Op::Iand, {index, b.word(gang_size_ - 1)});
    local_index_ = needs_its_lane ? b.alu(Op::Iadd, {first_index_, lane}) : index;
    b.begin_if(b.emit(Op::InRange, Type::Bool, {index, to_run_}));
    if (!needs_its_lane) b.begin_if(b.alu(Op::Ieq, {lane, b.word(0)}));
    fetch_operands_within(guard);
    rewrite(guard);
    if (!needs_its_lane) b.end();
    b.end();
  }

  // A saved operand has gone through its slot, and leaves a dead param or result behind.
  void cross(Value boundary) {
    const Inst& inst = in[boundary];
    if (inst.op == Op::Barrier) return keep_fence(b, inst);
    for (const Value arg : inst.args) {
      if (phases_.kind(arg) == Kind::SavedOnce) bind(arg, load_slot(arg));
      if (phases_.kind(arg) != Kind::Outer && phases_.kind(arg) != Kind::SavedOnce) bind(arg, b.undef(in.type(arg)));
    }
    copy(boundary);
  }

  void fetch_operands_within(Value value) {
    for (u32 i = value.index; i < in[value].next.index; ++i)
      for (const Value arg : in[Value(i)].args)
        if (arg < value) fetch(arg);
  }

  void fetch(Value value) {
    const Kind kind = phases_.kind(value);
    if (kind == Kind::Inner || kind == Kind::Outer || std::exchange(fetched_in_[value], phase_) == phase_) return;
    if (kind == Kind::Recomputed) {
      for (const Value arg : in[value].args) fetch(arg);
      rewrite(value);
    } else if (value < phase_start_) {
      bind(value, load_slot(value));
    }
  }

  void save(Value value) {
    if (phases_.kind(value) >= Kind::Saved) store_slot(value, map(value));
  }

  // A gang's slots lie together, so that they do not fall in one set of the cache.
  Value slot_access(Value owner, u32 word, Type type, Value stored = {}) {
    const u32 slot = phases_.slot(owner) + word;
    Value base = b.function().params()[kScratch], offset = b.word(once_start_ + 4 * slot);
    if (const Kind kind = phases_.kind(owner); kind != Kind::SavedOnce) {
      const Value lane = kind == Kind::Saved            ? lane_
                         : kind == Kind::SavedPerVector ? b.alu(Op::Iand, {lane_, b.word(-lanes_)})
                                                        : b.word(0);
      const Value gang = b.alu(Op::Imul, {first_index_, b.word(4 * phases_.saved_words())});
      base = b.alu(Op::Iadd, {base, b.alu(Op::U2u, Type::I64, {gang})});
      offset = b.alu(Op::Iadd, {b.alu(Op::Imul, {lane, b.word(4)}), b.word(saved_start_ + 4 * slot * gang_size_)});
    }
    const u8 bytes = byte_size(stored ? b.type(stored) : type);
    const std::array args{base, offset, b.boolean(true), stored};
    return b.emit(stored ? Op::StoreAt : Op::LoadAt, type, std::span(args).first(stored ? 4 : 3),
                  to_imm(Access{Space::Private, bytes}));
  }

  Value load_slot(Value owner) {
    const Type type = in.type(owner);
    if (type != Type::Bool && phases_.slot_count(owner) == 1) return slot_access(owner, 0, type);
    const Value low = slot_access(owner, 0, Type::I32);
    if (type == Type::Bool) return b.alu(Op::Ine, {low, b.word(0)});
    return b.alu(Op::Pack64, type, {low, slot_access(owner, 1, Type::I32)});
  }

  void store_slot(Value owner, Value value) {
    const Type type = in.type(owner);
    if (phases_.slot_count(owner) == 2) {
      slot_access(owner, 1, Type::Void, b.alu(Op::Unpack64Y, {value}));
      value = b.alu(Op::Unpack64X, {value});
    }
    slot_access(owner, 0, Type::Void, type == Type::Bool ? b.alu(Op::B2i, Type::I32, {value}) : value);
  }

  Phases phases_;
  u32 lanes_;
  Table<Value, u32> fetched_in_;
  u32 phase_ = 0;
  Value phase_start_;
  u32 once_start_;
  u32 saved_start_;
};

// Makes the control flow around barriers uniform, and returns the shapes of the function that it leaves.
Shapes prepare_for_phases(Module& module, GangPlan& plan) {
  Function& main = module.main();
  Shapes shapes = Shapes::of_workgroup(main);
  const auto settle = [&] {
    simplify_gang(module, plan);
    shapes = Shapes::of_workgroup(main);
  };
  if (diverges_around_barriers(main, shapes)) {
    confine_late_exits(main);
    settle();
  }
  if (diverges_around_barriers(main, shapes)) {
    predicate_barriers(module);
    settle();
  } else if (split_inductions(main, shapes)) {
    settle();
  }
  assert(!diverges_around_barriers(main, shapes));
  return shapes;
}

}  // namespace

void loop_over_gangs(Module& module, GangPlan& plan) {
  std::optional<Shapes> shapes;
  if (module.invocation_count() > plan.gang_size && module.main().contains(is_workgroup_barrier))
    shapes = prepare_for_phases(module, plan);

  Builder b(kEntryTypes, 2 * module.main().size());
  b.function().name = module.main().name;
  b.function().lowered = module.main().lowered;
  const ValueRange params = b.function().params();

  std::vector<Value> views(plan.uniform_views.size());
  for (size_t i = 0; i < views.size(); ++i)
    views[i] = open_view(module, b, plan.uniform_views[i], params[kLaunch], params[kScratch]);

  const Value groups = b.begin_loop({params[kFirstX]});
  const Value group_x = b.function().params(groups)[0];
  if (shapes) {
    PhaseLooper(module, *shapes, plan, group_x, b).run_workgroup(views);
  } else {
    GangLooper(module, plan, group_x, b).run_workgroup(views);
  }
  if (plan.options.runs_one_group) b.exit(groups);
  b.exit_if(b.alu(Op::Uge, {b.word(plan.packed_groups), b.alu(Op::Isub, {params[kEndX], group_x})}), groups);
  b.repeat(groups, {b.alu(Op::Iadd, {group_x, b.word(plan.packed_groups)})});
  b.end();
  module.main() = b.finish();
}

}  // namespace weft::simd
