// Constructs and jumps. A block is a switch with no cases. SPIR-V lets a branch leave only the innermost switch or
// loop, so a jump that goes further stops at each merge on its way, where a phi tells it from the others.
#include <algorithm>

#include "spirv/writer/function_writer.h"

namespace weft::spirv {

void FunctionWriter::begin_block(u32 label) { code_.add(spv::OpLabel, {block_ = label}); }

void FunctionWriter::branch(u32 label) {
  code_.add(spv::OpBranch, {label});
  block_ = 0;
}

void FunctionWriter::write_region(ir::Region region) {
  for (const ir::Value value : f_.instructions(region)) {
    if (block_ == 0) return;
    write(value);
  }
}

void FunctionWriter::begin_switch(ir::Value construct) {
  const u32 body = out_.new_id();
  frames_.push_back({.construct = construct, .merge = out_.new_id(), .is_breakable = true});
  code_.add(spv::OpSelectionMerge, {frames_.back().merge, spv::SelectionControlMaskNone});
  code_.add(spv::OpSwitch, {out_.word(0), body});
  begin_block(body);
}

void FunctionWriter::write_block(ir::Value construct) {
  begin_switch(construct);
  write_region(f_[construct].body());
  close_frame();
}

void FunctionWriter::write_if(ir::Value construct) {
  const ir::Inst& inst = f_[construct];
  const bool is_in_switch = has_far_exit_[construct] != 0;
  if (is_in_switch) begin_switch(construct);
  const u32 merge = out_.new_id();
  frames_.push_back({.construct = is_in_switch ? ir::Value() : construct, .merge = merge});

  // An empty arm is an edge straight to the merge.
  const auto is_empty = [&](ir::Region arm) {
    const ir::Inst& first = f_[f_[arm].first];
    return !is_in_switch && first.op == ir::Op::Exit && first.target() == construct && first.args.empty();
  };
  const u32 no = is_empty(inst.else_body()) ? merge : out_.new_id();
  const u32 yes = is_empty(inst.body()) && no != merge ? merge : out_.new_id();
  if (yes == merge || no == merge) frames_.back().arrivals.push_back({.ways = {Way{construct}}, .from = block_});
  code_.add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
  code_.add(spv::OpBranchConditional, {id(inst.condition()), yes, no});
  for (const auto& [label, arm] : {std::pair(yes, inst.body()), std::pair(no, inst.else_body())}) {
    if (label == merge) continue;
    begin_block(label);
    write_region(arm);
  }
  close_frame();
  if (is_in_switch) close_frame();
}

void FunctionWriter::write_loop(ir::Value loop) {
  const ir::Inst& inst = f_[loop];
  const ir::ValueRange params = f_.params(loop);
  std::vector<u32> initial;
  initial.reserve(params.size());
  for (u32 i = 0; i < params.size(); ++i) initial.push_back(id_as(inst.args[i], params[i]));
  const u32 entry = block_;
  const u32 header = out_.new_id();
  const u32 body = out_.new_id();
  const u32 next_trip = out_.new_id();
  frames_.push_back({.construct = loop, .merge = out_.new_id(), .continue_target = next_trip, .is_breakable = true});
  branch(header);
  begin_block(header);
  std::vector<size_t> back_operands;  // filled in once the body has been written
  for (u32 i = 0; i < params.size(); ++i) {
    ids_[params[i]] = emit(spv::OpPhi, type_of(params[i]), {initial[i], entry, initial[i], next_trip});
    back_operands.push_back(code_.words.size() - 2);
  }
  const u32 hint = ((inst.flags & ir::kUnroll) != 0 ? u32{spv::LoopControlUnrollMask} : 0) |
                   ((inst.flags & ir::kDontUnroll) != 0 ? u32{spv::LoopControlDontUnrollMask} : 0);
  code_.add(spv::OpLoopMerge, {frames_.back().merge, next_trip, hint});
  branch(body);
  begin_block(body);
  write_region(inst.body());

  begin_block(next_trip);
  if (const std::vector<Jump>& repeats = frames_.back().repeats; !repeats.empty()) {
    const std::vector<u32> next = values_for({loop, true}, join(repeats));
    for (size_t i = 0; i < next.size(); ++i) code_.words[back_operands[i]] = next[i];
  }
  branch(header);
  close_frame();
}

std::vector<FunctionWriter::Slot> FunctionWriter::slots_of(Way way) {
  std::vector<Slot> slots;
  std::map<u32, u32> counts;
  for (const ir::Value receiver : way.repeats ? f_.params(way.target) : f_[way.target].results) {
    const u32 type = type_of(receiver);
    slots.emplace_back(type, counts[type]++);
  }
  return slots;
}

void FunctionWriter::write_jump(const ir::Inst& inst) {
  if (inst.target() == ir::Function::kBlock) {
    std::vector<u32> results;
    for (const ir::Value arg : inst.args) results.push_back(id(arg));
    return write_return(results);
  }
  const Way way{inst.target(), inst.op == ir::Op::Repeat};
  const ir::ValueRange receivers = way.repeats ? f_.params(way.target) : f_[way.target].results;
  const std::vector<Slot> slots = slots_of(way);
  Jump going{{way}};
  for (u32 i = 0; i < slots.size(); ++i)
    if (f_[inst.args[i]].op != ir::Op::Undef) going.values[slots[i]] = id_as(inst.args[i], receivers[i]);
  jump(std::move(going));
}

/// The innermost switch or loop, or else the way's own target where a branch may lead straight there.
FunctionWriter::Frame& FunctionWriter::first_stop(Way way) {
  Frame* stop = nullptr;
  for (size_t depth = frames_.size(); depth != 0; --depth) {
    Frame* const frame = &frames_[depth - 1];
    const bool is_loop = frame->continue_target != 0;
    if (frame->construct == way.target && (stop == nullptr || is_loop)) stop = frame;
    if (stop == nullptr && frame->is_breakable) stop = frame;
    if (frame->construct == way.target || is_loop || (stop != nullptr && f_[way.target].op != ir::Op::Loop)) break;
  }
  return *stop;
}

/// All its ways have the same first stop.
void FunctionWriter::jump(Jump going) {
  going.from = block_;
  const Way way = *going.ways.begin();
  Frame& stop = first_stop(way);
  const bool continues = way.repeats && stop.construct == way.target;
  branch(continues ? stop.continue_target : stop.merge);
  (continues ? stop.repeats : stop.arrivals).push_back(std::move(going));
}

/// `value_of` gives 0 for an undefined value.
u32 FunctionWriter::phi(u32 type, std::span<const Jump> arrivals, const std::function<u32(const Jump&)>& value_of) {
  std::vector<u32> operands;
  bool are_equal = true, are_relaxed = true;
  for (const Jump& arrival : arrivals) {
    const u32 value = value_of(arrival);
    operands.push_back(value != 0 ? value : out_.constant(spv::OpUndef, type));
    are_equal &= operands.back() == operands.front();
    are_relaxed &= out_.is_relaxed(value);
    operands.push_back(arrival.from);
  }
  const u32 result = are_equal ? operands.front() : emit(spv::OpPhi, type, operands);
  return are_relaxed ? out_.relax(result) : result;
}

/// Writes the phis of the block that `arrivals` reach.
FunctionWriter::Jump FunctionWriter::join(std::span<const Jump> arrivals) {
  Jump joined;
  for (const Jump& arrival : arrivals) {
    joined.ways.insert(arrival.ways.begin(), arrival.ways.end());
    joined.values.insert(arrival.values.begin(), arrival.values.end());
  }
  for (std::pair<const Slot, u32>& slot : joined.values) {
    slot.second = phi(slot.first.first, arrivals, [&](const Jump& arrival) {
      const auto found = arrival.values.find(slot.first);
      return found != arrival.values.end() ? found->second : 0;
    });
  }
  if (joined.ways.size() == 1) return joined;
  joined.way_taken = phi(word_type(), arrivals, [&](const Jump& arrival) {
    return arrival.ways.size() == 1 ? out_.word(arrival.ways.begin()->number()) : arrival.way_taken;
  });
  return joined;
}

FunctionWriter::Jump FunctionWriter::part_of(const Jump& joined, std::set<Way> ways) {
  Jump part{std::move(ways), joined.way_taken};
  for (const Way way : part.ways) {
    if (part.values.size() == joined.values.size()) break;
    for (const Slot& slot : slots_of(way))
      if (const auto found = joined.values.find(slot); found != joined.values.end()) part.values.insert(*found);
  }
  return part;
}

std::vector<u32> FunctionWriter::values_for(Way way, const Jump& joined) {
  std::vector<u32> values;
  for (const Slot& slot : slots_of(way)) {
    const auto found = joined.values.find(slot);
    values.push_back(found != joined.values.end() ? found->second : out_.constant(spv::OpUndef, slot.first));
  }
  return values;
}

/// Sends on those of `joined` whose way compares so with `way`, who are `going` these ways.
void FunctionWriter::jump_if(u32 comparison, const Jump& joined, Way way, std::set<Way> going) {
  const u32 goes = emit(comparison, type_of(ir::Type::Bool), {joined.way_taken, out_.word(way.number())});
  const u32 onward = out_.new_id();
  const u32 rest = out_.new_id();
  code_.add(spv::OpSelectionMerge, {rest, spv::SelectionControlMaskNone});
  code_.add(spv::OpBranchConditional, {goes, onward, rest});
  begin_block(onward);
  jump(part_of(joined, std::move(going)));
  begin_block(rest);
}

void FunctionWriter::close_frame() {
  const Frame frame = std::move(frames_.back());
  frames_.pop_back();
  begin_block(frame.merge);
  if (frame.arrivals.empty()) {
    code_.add(spv::OpUnreachable);
    block_ = 0;
    return;
  }

  const Jump joined = join(frame.arrivals);
  const Way own{frame.construct};
  std::set<Way> left = joined.ways;
  const bool has_own = left.erase(own) != 0;
  // A way that can now reach a loop or an `if` goes alone. The others go together, to the next switch or loop out.
  for (const Way way : joined.ways) {
    if (way == own || left.size() + has_own == 1) continue;
    const Frame& stop = first_stop(way);
    if (stop.construct != way.target || (stop.is_breakable && stop.continue_target == 0)) continue;
    left.erase(way);
    jump_if(spv::OpIEqual, joined, way, {way});
  }
  if (!has_own) return jump(part_of(joined, std::move(left)));
  if (!left.empty()) jump_if(spv::OpINotEqual, joined, own, std::move(left));
  const std::vector<u32> results = values_for(own, joined);
  for (size_t i = 0; i < results.size(); ++i) ids_[f_[frame.construct].results[i]] = results[i];
}

}  // namespace weft::spirv
