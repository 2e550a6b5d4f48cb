// Control flow for a gang. Uniform branches stay branches. Under a divergent one, a jump only parks its lanes at
// the target: it adds them to the target's mask and blends their values into its locals. The code then goes on
// at the nearest place where other lanes are waiting.
#include <algorithm>

#include "ir/fail.h"
#include "ir/rewriter.h"
#include "simd/access.h"
#include "simd/passes.h"
#include "simd/queries.h"
#include "simd/versioning.h"

namespace weft::simd {
namespace {

using namespace ir;

class Vectoriser {
 public:
  Vectoriser(const Module& module, const Shapes& shapes, const Target& target, u32 gang_size, Builder& builder)
      : in_(module.main()),
        shapes_(shapes),
        b_(builder),
        gang_(in_, shapes, target, gang_size, builder),
        records_(in_, shapes),
        versioning_(in_, shapes),
        subgroup_size_(module.subgroup_size) {}

  void run() {
    for (u32 i = 0; i < in_.params().size(); ++i) gang_.define(in_.params()[i], {b_.function().params()[i]});
    emit_block(Function::kBlock);
  }

 private:
  // A construct that is being made.
  struct Frame {
    Value construct;
    Parts entry_mask;
    Value end;       // leaving this construct of the new function leads to the source construct's end
    Value landing;   // leaving this one leads to where parked lanes go on; nothing means just carrying on
    Parts end_mask;  // locals, where it loses lanes
    std::vector<Parts> results;
    bool is_in_first_arm = false;  // of a divergent `if`, with no lane gone yet

    Value loop;
    Value handover;   // leads from a loop's all-on copy to its masked one
    Parts trip_mask;  // locals, where lanes leave the loop one by one
    std::vector<Parts> params;
  };

  Frame& frame_of(Value construct) { return frames_[in_[in_[construct].body()].depth]; }

  void emit_from(Value first) {
    for (Value value = first; value && b_.is_reachable(); value = in_[value].next) {
      const Inst& inst = in_[value];
      b_.location = inst.location;
      switch (inst.op) {
        case Op::Block: emit_block(value); break;
        case Op::If: emit_if(value); break;
        case Op::Loop: emit_loop(value); break;
        case Op::Exit: emit_exit(inst); break;
        case Op::Repeat: emit_repeat(inst); break;
        case Op::Unreachable: b_.unreachable(); break;
        case Op::LoadAt:
        case Op::StoreAt: emit_plain_access(value); break;
        case Op::AtomicAt: emit_atomic(gang_, value); break;
        // Lanes run in step, and this family of CPUs orders memory as strongly as Vulkan asks.
        case Op::Barrier:
        case Op::Fence: break;
        default: emit_value(value);
      }
    }
  }
  void emit_region(Region region) { emit_from(in_[region].first); }

  void emit_value(Value value) {
    const Op op = in_[value].op;
    if (is_subgroup_op(op)) return emit_subgroup_op(gang_, value, subgroup_size_);
    if (!has(op, kPure)) fail_unsupported("{} cannot run in a compute shader", name_of(op));
    gang_.compute(value);
  }

  void emit_plain_access(Value access) {
    const Record* record = records_.starting_at(access);
    if (record == nullptr) return;
    for (const Value member : record->members)
      for (const Value arg : in_[member].args) compute_early(arg, access);
    emit_access(gang_, *record);
  }

  void compute_early(Value value, Value place) {
    if (value < place || in_[value].op == Op::Const) return;
    for (const Value arg : in_[value].args) compute_early(arg, place);
    gang_.compute(value);
  }

  // Masks, results and params pass through locals, which simplify() turns into SSA.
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

  Frame& open(Value construct) {
    Frame frame{.construct = construct, .entry_mask = gang_.mask, .results = locals_for(in_[construct].results)};
    if (shapes_.flow(construct).loses_lanes) frame.end_mask = mask_locals(gang_.all_parts(b_.boolean(false)));
    return frames_.emplace_back(std::move(frame));
  }

  void close(bool may_lose_lanes = true) {
    const Frame frame = std::move(frames_.back());
    frames_.pop_back();
    if (!b_.is_reachable()) return;
    receive(in_[frame.construct].results, frame.results);
    gang_.mask = frame.entry_mask;
    if (!frame.end_mask[0] || !may_lose_lanes) return;

    const Value landing = nearest_parking(0)->landing;
    if (in_[frame.construct].exit_count == 0) return b_.exit(landing);
    gang_.mask = read(frame.end_mask);
    b_.exit_if(gang_.negate(gang_.is_any(gang_.mask)), landing);
  }

  // The innermost open construct, from depth `outermost` inwards, that may hold parked lanes.
  const Frame* nearest_parking(size_t outermost) const {
    for (size_t depth = frames_.size(); depth-- > outermost;)
      if (shapes_.flow(frames_[depth].construct).parks) return &frames_[depth];
    return nullptr;
  }
  void go_to_parked_lanes(const Frame& frame) {
    if (frame.landing) b_.exit(frame.landing);
  }

  void emit_exit(const Inst& exit) {
    const Frame& target = frame_of(exit.target());
    // Lanes that have yet to take an `if`'s other arm will overwrite their results when they leave, or need none.
    const Frame& inner = frames_.back();
    const Parts& blend = inner.is_in_first_arm ? inner.entry_mask : gang_.mask;
    pass(exit.args, in_[exit.target()].results, target.results,
         shapes_.flow(exit.target()).blends_results ? &blend : nullptr);
    add_active_lanes(target.end_mask);
    if (const Frame* parking = nearest_parking(in_[in_[exit.target()].body()].depth))
      return go_to_parked_lanes(*parking);
    b_.exit(target.end);
  }

  void emit_repeat(const Inst& repeat) {
    const Frame& target = frame_of(repeat.target());
    const Flow& flow = shapes_.flow(repeat.target());
    pass(repeat.args, in_.params(repeat.target()), target.params, flow.blends_params ? &gang_.mask : nullptr);
    if (flow.parks_repeats) {
      add_active_lanes(target.trip_mask);
      return go_to_parked_lanes(*nearest_parking(0));
    }
    if (target.handover && gang_.is_all_on()) return b_.repeat(target.loop);
    write(target.trip_mask, gang_.mask);
    if (target.handover) return b_.exit(target.handover);
    b_.repeat(target.loop);
  }

  void emit_block(Value block) {
    Frame& frame = open(block);
    frame.end = frame.landing = b_.begin_block();
    emit_region(in_[block].body());
    b_.end();
    close();
  }

  void emit_if(Value branch) {
    const Inst& inst = in_[branch];
    if (shapes_[inst.args[0]].is_uniform()) return emit_uniform_if(branch);
    const auto version = gang_.is_all_on() ? versioning_.version_of_if(branch) : std::nullopt;
    if (version && version->covers_rest) return emit_rest_twice(branch, *version);

    open(branch);
    if (version) {
      emit_all_on_arm(branch, version->arm, is_surely(gang_, inst.args[0], version->arm));
      begin_masked_copy(*version);
    }
    emit_masked_arms(branch);
    if (version) b_.end();
    close();
  }

  void emit_uniform_if(Value branch) {
    const Value condition = gang_.base(in_[branch].args[0]);
    Frame& frame = open(branch);
    frame.end = frame.landing = b_.begin_if(condition);
    emit_region(in_[branch].body());
    b_.begin_else();
    gang_.mask = frames_.back().entry_mask;
    emit_region(in_[branch].else_body());
    b_.end();
    close();
  }

  // Leaves open the `if` on `condition`, where there is one, and otherwise a block.
  void emit_all_on_arm(Value branch, bool arm, Value condition = {}) {
    frames_.back().landing = condition ? b_.begin_if(condition) : b_.begin_block();
    emit_region(arm ? in_[branch].body() : in_[branch].else_body());
  }

  void emit_masked_arms(Value branch) {
    const Inst& inst = in_[branch];
    const Parts condition = gang_.lanes(inst.args[0]);
    // An arm that only passes values on goes first, where that needs no mask of its own.
    const auto only_passes = [&](Region arm) { return versioning_.is_cheap(arm) && !in_[in_[arm].last].args.empty(); };
    std::array arms{inst.body(), inst.else_body()};
    if (only_passes(arms[1]) && !only_passes(arms[0])) std::swap(arms[0], arms[1]);
    for (const Region arm : arms) {
      gang_.mask = gang_.each([&](u32 part) {
        return gang_.both(frames_.back().entry_mask[part],
                          arm == inst.body() ? condition[part] : gang_.negate(condition[part]));
      });
      const bool is_guarded = !versioning_.is_cheap(arm);
      frames_.back().landing = is_guarded ? b_.begin_if(gang_.is_any(gang_.mask)) : Value();
      frames_.back().is_in_first_arm = arm == arms[0] && !is_guarded;
      emit_region(arm);
      if (is_guarded) b_.end();
    }
  }

  void begin_masked_copy(Versioning::Version version) {
    b_.begin_else();
    if (version.is_nearly_sure) gang_.mark_cold();
  }

  void emit_rest_twice(Value branch, Versioning::Version version) {
    const Parts all_on = gang_.mask;
    b_.begin_if(is_surely(gang_, in_[branch].args[0], version.arm));
    open(branch);
    emit_all_on_arm(branch, version.arm);
    b_.end();
    close(false);
    emit_from(in_[branch].next);

    begin_masked_copy(version);
    gang_.mask = all_on;
    if (const Value handover = frames_.back().handover; handover && versioning_.is_before_effects(branch)) {
      b_.exit(handover);  // the masked loop starts this trip again
    } else {
      open(branch);
      emit_masked_arms(branch);
      close();
      emit_from(in_[branch].next);
    }
    b_.end();
  }

  void emit_loop(Value loop) {
    const Flow& flow = shapes_.flow(loop);
    const bool thins_out = flow.parks || flow.loses_lanes;
    Frame& frame = open(loop);
    frame.params = locals_for(in_.params(loop));
    pass(in_[loop].args, in_.params(loop), frame.params, nullptr);
    if (thins_out) frame.trip_mask = mask_locals(gang_.mask);
    frame.end = frame.landing = b_.begin_block();

    if (thins_out && gang_.is_all_on() && versioning_.copies_loop(loop)) {
      frame.handover = b_.begin_block();
      emit_trips(loop);
      b_.end();
      frames_.back().handover = {};
    }
    if (b_.is_reachable()) emit_trips(loop);
    b_.end();
    close();
  }

  void emit_trips(Value loop) {
    Frame& frame = frames_.back();
    const Value trips = frame.loop = b_.begin_loop();
    const Parts trip_mask = frame.trip_mask;
    if (trip_mask[0] && !frame.handover) gang_.mask = read(trip_mask);
    receive(in_.params(loop), frame.params);
    if (shapes_.flow(loop).parks_repeats) {
      write(trip_mask, gang_.all_parts(b_.boolean(false)));
      frame.landing = b_.begin_block();
      emit_region(in_[loop].body());
      b_.end();
      b_.exit_if(gang_.negate(gang_.is_any(read(trip_mask))), frames_.back().end);
      b_.repeat(trips);
    } else {
      emit_region(in_[loop].body());
    }
    b_.end();
  }

  const Function& in_;
  const Shapes& shapes_;
  Builder& b_;
  Gang gang_;
  Records records_;
  Versioning versioning_;
  u32 subgroup_size_;
  std::vector<Frame> frames_;  // by depth
};

}  // namespace

void vectorise(Module& module, const Target& target, u32 gang_size) {
  const Shapes shapes = Shapes::of_gang(module.main(), gang_size, target.lanes, module.subgroup_size);
  Builder builder = Rewriter::builder_like(module.main());
  Vectoriser(module, shapes, target, gang_size, builder).run();
  module.main() = builder.finish();
}

}  // namespace weft::simd
