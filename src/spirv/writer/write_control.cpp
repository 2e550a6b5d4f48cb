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
  if (yes == merge || no == merge) frames_.back().arrivals.push_back({.target = construct, .from = block_});
  code_.add(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
  code_.add(spv::OpBranchConditional, {id(inst.args[0]), yes, no});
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
  for (u32 i = 0; i < params.size(); ++i) {
    adopt_pointee(params[i], inst.args[i]);
    initial.push_back(id_as(inst.args[i], params[i]));
  }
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
    const std::vector<u32> next = join(repeats, repeats[0]);
    for (size_t i = 0; i < next.size(); ++i) code_.words[back_operands[i]] = next[i];
  }
  branch(header);
  close_frame();
}

ir::ValueRange FunctionWriter::receivers(const Jump& going) const {
  return going.repeats ? f_.params(going.target) : f_[going.target].results;
}

void FunctionWriter::write_jump(const ir::Inst& inst) {
  Jump going{inst.target(), inst.op == ir::Op::Repeat};
  if (going.target == ir::Function::kBlock) {
    for (const ir::Value arg : inst.args) going.values.push_back(id(arg));
    return write_return(going.values);
  }
  for (u32 i = 0; i < inst.args.size(); ++i) {
    const ir::Value receiver = receivers(going)[i];
    adopt_pointee(receiver, inst.args[i]);
    // An undefined value gets its id when its type is sure to be known.
    going.values.push_back(f_[inst.args[i]].op == ir::Op::Undef ? 0 : id_as(inst.args[i], receiver));
  }
  jump(std::move(going));
}

void FunctionWriter::jump(Jump going) {
  going.from = block_;
  Frame* stop = nullptr;
  for (size_t depth = frames_.size(); depth != 0; --depth) {
    Frame* const frame = &frames_[depth - 1];
    const bool is_loop = frame->continue_target != 0;
    if (frame->construct == going.target && (stop == nullptr || is_loop)) stop = frame;
    if (stop == nullptr && frame->is_breakable) stop = frame;
    if (frame->construct == going.target || is_loop) break;
  }
  const bool continues = going.repeats && stop->construct == going.target;
  branch(continues ? stop->continue_target : stop->merge);
  (continues ? stop->repeats : stop->arrivals).push_back(std::move(going));
}

/// At the start of the block that `arrivals` reach, the values of those that go with `wanted`.
std::vector<u32> FunctionWriter::join(std::span<const Jump> arrivals, const Jump& wanted) {
  std::vector<u32> joined;
  std::vector<u32> operands;
  for (const ir::Value receiver : receivers(wanted)) {
    const u32 type = type_of(receiver);
    operands.clear();
    bool are_equal = true;
    for (const Jump& arrival : arrivals) {
      const u32 value = arrival.goes_with(wanted) ? arrival.values[joined.size()] : 0;
      operands.push_back(value != 0 ? value : out_.constant(spv::OpUndef, type));
      are_equal &= operands.back() == operands[0];
      operands.push_back(arrival.from);
    }
    joined.push_back(are_equal ? operands[0] : emit(spv::OpPhi, type, operands));
  }
  return joined;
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

  // One jump for each destination, with the construct's own last.
  std::vector<Jump> ways;
  for (const Jump& arrival : frame.arrivals)
    if (std::ranges::none_of(ways, [&](const Jump& way) { return way.goes_with(arrival); }))
      ways.push_back({arrival.target, arrival.repeats, join(frame.arrivals, arrival)});
  std::stable_partition(ways.begin(), ways.end(), [&](const Jump& way) { return way.target != frame.construct; });
  std::vector<u32> is_taken;
  for (const Jump& way : std::span(ways).first(ways.size() - 1)) {
    std::vector<u32> operands;
    for (const Jump& arrival : frame.arrivals)
      operands.insert(operands.end(), {out_.literal(ir::Type::Bool, arrival.goes_with(way)), arrival.from});
    is_taken.push_back(emit(spv::OpPhi, type_of(ir::Type::Bool), operands));
  }

  for (size_t i = 0; i < is_taken.size(); ++i) {
    const u32 onward = out_.new_id();
    const u32 rest = out_.new_id();
    code_.add(spv::OpSelectionMerge, {rest, spv::SelectionControlMaskNone});
    code_.add(spv::OpBranchConditional, {is_taken[i], onward, rest});
    begin_block(onward);
    jump(std::move(ways[i]));
    begin_block(rest);
  }
  if (ways.back().target != frame.construct) return jump(std::move(ways.back()));
  for (size_t i = 0; i < ways.back().values.size(); ++i) ids_[f_[frame.construct].results[i]] = ways.back().values[i];
}

}  // namespace weft::spirv
