#include "codegen/selection.h"

#include <algorithm>

namespace weft::codegen {

using ir::Inst;
using ir::Op;
using ir::Value;

Selection::Selection(const Architecture& architecture, const ir::Function& function) : in_(function) {
  code_.architecture = &architecture;
  code_.regs.reserve(size_t{2} * function.size());
  code_.blocks.reserve(size_t{2} * function.region_count());
  // The encoder may put one vector aside.
  const u32 scratch_bytes = architecture.registers.vector_bytes;
  code_.frame = {.call_block = scratch_bytes, .spill_slots = scratch_bytes};
}

MachineCode Selection::run() {
  begin_block();
  code_.blocks[block_].params = make_params(in_.params());
  select_construct(ir::Function::kBlock);
  return std::move(code_);
}

Instr& Selection::append(Opcode opcode, std::initializer_list<Reg> sources) {
  Instr& instr = code_.blocks[block_].instrs.emplace_back();
  instr.opcode = opcode;
  std::ranges::copy(sources, instr.uses.begin());
  return instr;
}

Reg Selection::add_constant(std::span<const u32> lanes) {
  assert(lanes.size_bytes() == code_.registers().vector_bytes);
  const Reg reg = code_.regs.add({Bank::Vector, true, static_cast<i32>(code_.pool.size() * sizeof(u32))});
  code_.pool.insert(code_.pool.end(), lanes.begin(), lanes.end());
  return reg;
}

void Selection::reserve_call_block(u32 bytes) {
  code_.frame.spill_slots = std::max(code_.frame.spill_slots, code_.frame.call_block + bytes);
}

Selection::InsertionPoint Selection::hoisted(Value value) const {
  for (size_t depth = in_[in_[value].region].depth + 1; depth < open_.size() && !is_cold_; ++depth)
    if (const Inst& construct = in_[open_[depth].construct]; construct.op == Op::Loop)
      return {open_[depth].entry, construct.region};
  return {block_, region_};
}

void Selection::begin_block() { block_ = code_.blocks.add({.is_cold = is_cold_, .leaves_loop = leaves_loop_}); }

void Selection::select_region(ir::Region region) {
  constexpr u32 kShortArm = 16;
  const ir::Region outer = std::exchange(region_, region);
  const bool was_cold = is_cold_, was_leaving = leaves_loop_;
  if (const ir::RegionInfo& arm = in_[region]; in_[arm.owner].op == Op::If) {
    for (const Value value : in_.instructions(region)) is_cold_ |= in_[value].op == Op::Cold;
    const Inst& last = in_[arm.last];
    leaves_loop_ |= arm.last.index - arm.first.index < kShortArm && last.op == Op::Exit &&
                    in_[in_[last.target()].region].loop_depth < arm.loop_depth;
    begin_block();
  }
  for (const Value value : in_.instructions(region)) {
    const Op op = in_[value].op;
    if (has(op, ir::kConstruct)) {
      select_construct(value);
    } else if (op == Op::Exit || op == Op::Repeat) {
      select_jump(value);
    } else if (op != Op::Unreachable && op != Op::Cold) {
      select(value);
    }
  }
  region_ = outer;
  is_cold_ = was_cold;
  leaves_loop_ = was_leaving;
}

void Selection::select_construct(Value construct) {
  const Inst& inst = in_[construct];
  const BlockId entry = block_;
  const auto next_block = [&] { return BlockId(code_.blocks.size()); };
  if (inst.op == Op::Loop) {
    std::vector<Reg> args = make_args(inst.args, in_.params(construct));
    code_.blocks[entry].args = std::move(args);
    code_.blocks[entry].end = Block::End::Jump;
    code_.blocks[entry].target = next_block();
    begin_block();
    code_.blocks[block_].params = make_params(in_.params(construct));
  } else if (inst.op == Op::If) {
    code_.blocks[entry].condition = test(inst.condition());
    code_.blocks[entry].end = Block::End::Branch;
  }

  open_.push_back({construct, entry});
  select_region(inst.body());
  if (inst.op == Op::If) {
    code_.blocks[entry].target = next_block();
    select_region(inst.else_body());
    code_.blocks[entry].arms_end = next_block();
  }
  if (inst.op == Op::Loop) code_.blocks[code_.blocks[entry].target].loop_end = next_block();

  const std::vector<BlockId> exits = std::move(open_.back().exits);
  open_.pop_back();
  if (exits.empty()) return;
  begin_block();
  code_.blocks[block_].params = make_params(inst.results);
  for (const BlockId exit : exits) code_.blocks[exit].target = block_;
}

void Selection::select_jump(Value value) {
  const Inst& jump = in_[value];
  OpenConstruct& target = open_[in_[in_[jump.target()].body()].depth];
  std::vector<Reg> args = make_args(jump.args, in_.receivers(value));
  Block& block = code_.blocks[block_];
  block.args = std::move(args);
  block.end = Block::End::Jump;
  if (jump.op == Op::Exit) {
    target.exits.push_back(block_);
  } else {
    block.target = code_.blocks[target.entry].target;
  }
}

}  // namespace weft::codegen
