// Whole-function vectorisation (Karrenberg and Hack, CGO 2011) with partial linearisation (Moll and Hack, "Partial
// Control-Flow Linearization", PLDI 2018), on structured control flow. Uniform branches stay branches. A divergent
// jump only adds its lanes to the target's mask and blends their values into its results; the code then goes on at the
// nearest *reconvergence point*, where other lanes are waiting.
//
//   %n = loop (%k = 0) {               loop (%k = 0, %mask = true, %n = undef) {
//     if %done { exit %k }       =>      %n = bcsel %mask, %k, %n          those that stay will overwrite it
//     repeat %k + 1                      %mask = %mask & ~%done
//   }                                    if mask_bits %mask == 0 { exit %n }
//                                        repeat %k + 1, %mask, %n
//                                      }
//
// Code runs only while some lane is on, so a uniform access or branch needs no mask.
#include <algorithm>
#include <array>
#include <vector>

#include "base/fail.h"
#include "ir/rewriter.h"
#include "simd/accesses/access_plan.h"
#include "simd/lanes/emitters.h"
#include "simd/passes.h"
#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

class Vectoriser {
 public:
  Vectoriser(const Module& module, const Shapes& shapes, const Target& target, Builder& builder)
      : in_(module.main()),
        shapes_(shapes),
        b_(builder),
        gang_(in_, shapes, target, builder),
        accesses_(in_, shapes, target),
        subgroup_size_(module.subgroup_size),
        has_release_fence_(in_.contains(releases_to_other_threads)) {}

  void run() {
    for (u32 i = 0; i < in_.params().size(); ++i) gang_.define(in_.params()[i], {b_.function().params()[i]});
    emit_block(Function::kBlock);
    assert(frames_.empty());
  }

 private:
  // A source construct that is being made. Masks, results and params pass through locals, which become SSA later.
  struct Frame {
    Value construct;
    Parts entry_mask;
    Value end;            // leaving this construct of the new function leads to the source construct's end
    Value reconvergence;  // leaving this one leads to where waiting lanes go on; nothing means just carrying on
    Parts end_mask;       // locals, where it has a divergent exit
    std::vector<Parts> results;
    bool is_in_first_arm = false;  // of a divergent `if`, with no lane gone yet

    Value loop;
    Parts trip_mask;  // locals, where it thins out
    std::vector<Parts> params;
  };

  u32 depth_of(Value construct) const { return in_[in_[construct].body()].depth; }
  const Frame& frame_of(Value construct) const {
    assert(frames_[depth_of(construct)].construct == construct);
    return frames_[depth_of(construct)];
  }

  void emit_region(Region region) {
    for (Value value = in_[region].first; value && b_.is_reachable(); value = in_[value].next) {
      const Inst& inst = in_[value];
      b_.location = inst.location;
      switch (inst.op) {
        case Op::Block: emit_block(value); break;
        case Op::If: shapes_[inst.condition()].is_uniform() ? emit_uniform_if(value) : emit_divergent_if(value); break;
        case Op::Loop: emit_loop(value); break;
        case Op::Exit: emit_exit(inst); break;
        case Op::Repeat: emit_repeat(inst); break;
        case Op::Unreachable: b_.unreachable(); break;
        case Op::Cold: gang_.mark_cold(); break;
        case Op::LoadAt:
        case Op::StoreAt: emit_group_at(value); break;
        case Op::AtomicAt: emit_atomic(gang_, value, has_release_fence_); break;
        case Op::CallRoutine:
        case Op::CallPure: emit_call(gang_, value); break;
        case Op::Barrier:
        case Op::Fence: keep_fence(b_, inst); break;
        case Op::GangAll:
        case Op::GangFew:
        case Op::GangFirst: emit_gang_query(gang_, value); break;
        default: emit_value(value);
      }
    }
  }

  void emit_value(Value value) {
    const Op op = in_[value].op;
    if (is_subgroup_op(op)) return emit_subgroup_op(gang_, value, subgroup_size_);
    if (!has(op, kPure)) fail_unsupported("{} cannot run in a compute shader", name_of(op));
    gang_.compute(value);
  }

  void emit_group_at(Value access) {
    assert(gang_.is_all_on() || !shapes_.is_converged(access));
    const AccessGroup* group = accesses_.group_at(access);
    if (group == nullptr) return;
    for (const Value member : group->members)
      for (const Value arg : in_[member].args) compute_early(arg, access);
    emit_access(gang_, *group, accesses_.plan(*group, gang_.is_all_on()));
  }

  // A group of loads stands at its first member, and needs the bounds tests of the later ones.
  void compute_early(Value value, Value user) {
    if (value < user || in_[value].op == Op::Const) return;
    assert(has(in_[value].op, kPure));
    for (const Value arg : in_[value].args) compute_early(arg, user);
    gang_.compute(value);
  }

  Parts mask_locals(const Parts& initial) {
    return gang_.each([&](u32 part) { return b_.local(initial[part], true); });
  }
  Parts read(const Parts& locals) {
    Parts values;
    for (u32 part = 0; part < gang_.part_count && locals[part]; ++part) values[part] = b_.get(locals[part]);
    return values;
  }
  void write(const Parts& locals, const Parts& values) {
    for (u32 part = 0; part < gang_.part_count && locals[part]; ++part) b_.set(locals[part], values[part]);
  }
  void add_active_lanes(const Parts& locals) {
    if (locals[0])
      write(locals, gang_.each([&](u32 part) { return gang_.either(b_.get(locals[part]), gang_.mask[part]); }));
  }

  std::vector<Parts> locals_for(ValueRange receivers) {
    std::vector<Parts> locals(receivers.size());
    for (u32 i = 0; i < receivers.size(); ++i) {
      const Shape& shape = shapes_[receivers[i]];
      for (u32 part = 0; part < gang_.count_of_parts(shape); ++part)
        locals[i][part] = b_.local(b_.undef(in_.type(receivers[i])), shape.level == Level::Lane);
    }
    return locals;
  }
  void pass(std::span<const Value> values, ValueRange receivers, const std::vector<Parts>& locals, const Parts* blend) {
    for (u32 i = 0; i < receivers.size(); ++i) {
      if (in_[values[i]].op == Op::Undef) continue;
      assert(blend == nullptr || shapes_[receivers[i]].level == Level::Lane);
      Parts parts = gang_.parts_as(values[i], shapes_[receivers[i]]);
      if (blend != nullptr)
        parts = gang_.each([&](u32 part) {
          return b_.alu(Op::Bcsel, {(*blend)[part], parts[part], b_.get(locals[i][part])});
        });
      write(locals[i], parts);
    }
  }
  void receive(ValueRange receivers, const std::vector<Parts>& locals) {
    for (u32 i = 0; i < receivers.size(); ++i) gang_.define(receivers[i], read(locals[i]));
  }

  // The reference lasts until the next construct is opened.
  Frame& open(Value construct) {
    assert(frames_.size() == depth_of(construct));
    Frame frame{.construct = construct, .entry_mask = gang_.mask, .results = locals_for(in_[construct].results)};
    if (shapes_.flow(construct).has_divergent_exit) frame.end_mask = mask_locals(gang_.all_parts(b_.boolean(false)));
    return frames_.emplace_back(std::move(frame));
  }

  void close() {
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    if (!b_.is_reachable()) return;
    receive(in_[frame.construct].results, frame.results);
    gang_.mask = frame.entry_mask;
    if (!shapes_.flow(frame.construct).has_divergent_exit) return;

    const Frame* waiting = innermost_reconverging(0);
    assert(waiting != nullptr && waiting->reconvergence);
    if (in_[frame.construct].exit_count == 0) return b_.exit(waiting->reconvergence);
    gang_.mask = read(frame.end_mask);
    b_.exit_if(gang_.negate(gang_.is_any(gang_.mask)), waiting->reconvergence);
  }

  // Among the open constructs from depth `outermost` inwards.
  const Frame* innermost_reconverging(size_t outermost) const {
    for (size_t depth = frames_.size(); depth-- > outermost;)
      if (shapes_.flow(frames_[depth].construct).reconverges) return &frames_[depth];
    return nullptr;
  }
  void go_to_waiting_lanes(const Frame& frame) {
    if (frame.reconvergence) b_.exit(frame.reconvergence);
  }

  void emit_exit(const Inst& exit) {
    const Frame& target = frame_of(exit.target());
    // Lanes that have yet to take an `if`'s other arm will overwrite their results when they leave, or need none.
    const Frame& inner = frames_.back();
    const Parts& blend = inner.is_in_first_arm ? inner.entry_mask : gang_.mask;
    pass(exit.args, in_[exit.target()].results, target.results,
         shapes_.flow(exit.target()).blends_results ? &blend : nullptr);
    add_active_lanes(target.end_mask);
    if (const Frame* waiting = innermost_reconverging(depth_of(exit.target()))) return go_to_waiting_lanes(*waiting);
    b_.exit(target.end);
  }

  void emit_repeat(const Inst& repeat) {
    const Frame& target = frame_of(repeat.target());
    const Flow& flow = shapes_.flow(repeat.target());
    pass(repeat.args, in_.params(repeat.target()), target.params, flow.blends_params ? &gang_.mask : nullptr);
    if (flow.reconverges_at_latch) {
      add_active_lanes(target.trip_mask);
      return go_to_waiting_lanes(*innermost_reconverging(0));
    }
    assert(flow.thins_out || gang_.mask == target.entry_mask);
    write(target.trip_mask, gang_.mask);
    b_.repeat(target.loop);
  }

  void emit_block(Value block) {
    Frame& frame = open(block);
    frame.end = frame.reconvergence = b_.begin_block();
    emit_region(in_[block].body());
    b_.end();
    close();
  }

  void emit_uniform_if(Value branch) {
    const Value condition = gang_.base(in_[branch].condition());
    Frame& frame = open(branch);
    frame.end = frame.reconvergence = b_.begin_if(condition);
    emit_region(in_[branch].body());
    b_.begin_else();
    gang_.mask = frames_.back().entry_mask;
    emit_region(in_[branch].else_body());
    b_.end();
    close();
  }

  // Both arms run, one after the other, and one that is not cheap is skipped when its mask is empty.
  void emit_divergent_if(Value branch) {
    const Inst& inst = in_[branch];
    const Parts entry_mask = open(branch).entry_mask, condition = gang_.lanes(inst.condition());
    // An arm that only passes values on goes first, where that needs no mask of its own.
    const auto only_passes = [&](bool arm) {
      return is_cheap(arm_of(inst, arm)) && !in_[in_[arm_of(inst, arm)].last].args.empty();
    };
    const bool first_arm = only_passes(true) || !only_passes(false);
    for (const bool arm : {first_arm, !first_arm}) {
      gang_.mask = gang_.each([&](u32 part) {
        return gang_.both(entry_mask[part], arm ? condition[part] : gang_.negate(condition[part]));
      });
      const bool is_guarded = !is_cheap(arm_of(inst, arm));
      frames_.back().reconvergence = is_guarded ? b_.begin_if(gang_.is_any(gang_.mask)) : Value();
      frames_.back().is_in_first_arm = arm == first_arm && !is_guarded;
      emit_region(arm_of(inst, arm));
      if (is_guarded) b_.end();
    }
    close();
  }

  // Whether an arm costs less than testing for an empty mask, and does no harm with one.
  bool is_cheap(Region arm) const {
    u32 count = 0;
    for (const Value value : in_.instructions(arm)) {
      const Op op = in_[value].op;
      if (has(op, kTerminator)) return true;
      if (!has(op, kPure) || op == Op::Fdiv || op == Op::Fsqrt || ++count > gang_.target.costs.cheap_arm) break;
    }
    return false;
  }

  void emit_loop(Value loop) {
    const Flow& flow = shapes_.flow(loop);
    Frame& frame = open(loop);
    frame.params = locals_for(in_.params(loop));
    pass(in_[loop].args, in_.params(loop), frame.params, nullptr);
    if (flow.thins_out) frame.trip_mask = mask_locals(gang_.mask);
    const Parts trip_mask = frame.trip_mask;
    const Value end = frame.end = frame.reconvergence = b_.begin_block();
    const Value trips = frame.loop = b_.begin_loop();

    if (flow.thins_out) gang_.mask = read(trip_mask);
    receive(in_.params(loop), frame.params);
    if (flow.reconverges_at_latch) {
      write(trip_mask, gang_.all_parts(b_.boolean(false)));
      frame.reconvergence = b_.begin_block();
      emit_region(in_[loop].body());
      b_.end();
      b_.exit_if(gang_.negate(gang_.is_any(read(trip_mask))), end);
      b_.repeat(trips);
    } else {
      emit_region(in_[loop].body());
    }
    b_.end();
    b_.end();
    close();
  }

  const Function& in_;
  const Shapes& shapes_;
  Builder& b_;
  Gang gang_;
  AccessPlanner accesses_;
  u32 subgroup_size_;
  bool has_release_fence_;
  std::vector<Frame> frames_;  // by depth
};

}  // namespace

void vectorise(Module& module, GangPlan& plan) {
  Builder builder = Rewriter::builder_like(module.main());
  Vectoriser(module, plan.shapes(module), plan.target, builder).run();
  module.main() = builder.finish();
  plan.forget_shapes();
}

}  // namespace weft::simd
