#include "codegen/vector_selection.h"

#include <algorithm>
#include <cstdlib>

#include "base/fail.h"
#include "ir/routine.h"

namespace weft::codegen {

using ir::Op;
using ir::Type;

template <u32 kMostLanes>
std::vector<Operand> VectorSelection<kMostLanes>::make_params(ir::ValueRange values) {
  std::vector<Operand> params;
  for (const Value value : values) {
    if (!lives_in_vectors(value)) {
      params.emplace_back(forms_[value].gpr = new_reg(Bank::General));
      continue;
    }
    for (u32 half = 0; half < register_count(value); ++half) params.emplace_back(new_reg(Bank::Vector));
    define_vector(value, {params[params.size() - register_count(value)].reg, params.back().reg});
  }
  return params;
}

template <u32 kMostLanes>
std::vector<Reg> VectorSelection<kMostLanes>::make_args(std::span<const Value> values, ir::ValueRange receivers) {
  std::vector<Reg> args;
  for (u32 i = 0; i < receivers.size(); ++i) {
    const Inst& inst = in_[values[i]];
    // Even an undefined bool must be 0 or 1 in a general register, or `undefined | true` would not be true.
    const bool is_undefined = (inst.op == Op::Undef || (inst.op == Op::Splat && in_[inst.operand()].op == Op::Undef)) &&
                              (inst.type != Type::Bool || lives_in_vectors(receivers[i]));
    for (u32 half = 0; half < register_count(receivers[i]); ++half)
      args.push_back(is_undefined ? Reg() : lives_in_vectors(receivers[i]) ? vec(values[i], half) : gpr(values[i]));
  }
  return args;
}

template <u32 kMostLanes>
Reg VectorSelection<kMostLanes>::gpr(Value value) {
  const Inst& inst = in_[value];
  if (inst.op == Op::Const || inst.op == Op::Undef) return load_immediate(inst.type, inst.imm);
  if (!forms_[value].gpr) fail_internal("{} is a vector where a scalar is needed", name_of(inst.op));
  return forms_[value].gpr;
}

template <u32 kMostLanes>
Reg VectorSelection<kMostLanes>::vec(Value value, u32 half) {
  const Inst& inst = in_[value];
  if (inst.op == Op::Const || inst.op == Op::Undef)
    return inst.type == Type::Bool ? repeated(-inst.imm) : repeated(inst.imm, bit_width(inst.type));
  Forms& forms = forms_[value];
  if (forms.vector[0] && (!forms.broadcast_scope || in_.encloses(forms.broadcast_scope, region_)))
    return forms.vector[half];

  // Broadcast a scalar at its first use, or before the loops that it is invariant in.
  const InsertionPoint point = hoisted(value);
  const BlockId here = std::exchange(block_, point.block);
  forms.broadcast_scope = point.region;
  forms.vector[0] = forms.vector[1] = broadcast(forms.gpr, inst.type);
  block_ = here;
  return forms.vector[0];
}

template <u32 kMostLanes>
void VectorSelection<kMostLanes>::define_vector(Value value, Pair regs) {
  Forms& forms = forms_[value];
  forms.vector = {regs[0], regs[1] ? regs[1] : regs[0]};
  if (!lives_in_vectors(value)) forms.gpr = first_lane(regs[0], in_.type(value));
}

template <u32 kMostLanes>
void VectorSelection<kMostLanes>::define_inverse(Value value, Reg inverse) {
  define_vector(value, {invert(inverse)});
  forms_[value].inverse = inverse;
}

template <u32 kMostLanes>
size_t VectorSelection<kMostLanes>::BitsHash::operator()(const VectorBits& bits) const {
  size_t hash = 0;
  for (const u32 lane : bits) hash = hash * 0x9e3779b1 + lane;
  return hash;
}

template <u32 kMostLanes>
Reg VectorSelection<kMostLanes>::constant(const VectorBits& bits) {
  Reg& reg = constants_[bits];
  if (!reg) reg = add_constant(std::span(bits).first(lanes_));
  return reg;
}

template <u32 kMostLanes>
Reg VectorSelection<kMostLanes>::repeated(u64 bits, u32 width) {
  VectorBits lanes;
  for (u32 lane = 0; lane < kMostLanes; ++lane)
    lanes[lane] = static_cast<u32>(width == 64 && lane % 2 != 0 ? bits >> 32 : bits);
  return constant(lanes);
}

template <u32 kMostLanes>
auto VectorSelection<kMostLanes>::constant_lanes(Value value) const -> std::optional<VectorBits> {
  const Inst& inst = in_[value];
  VectorBits lanes;
  for (u32 lane = 0; lane < kMostLanes; ++lane) {
    const std::optional<u64> bits = in_.constant(inst.op == Op::Build ? inst.args[lane % lanes_] : value);
    if (!bits) return std::nullopt;
    lanes[lane] = static_cast<u32>(inst.type == Type::Bool ? -*bits : *bits);
  }
  return lanes;
}

template <u32 kMostLanes>
std::optional<i32> VectorSelection<kMostLanes>::immediate(Value value) const {
  const std::optional<u64> bits = in_.constant(value);
  if (!bits || (in_.type(value) == Type::I64 && static_cast<i64>(*bits) != static_cast<i32>(*bits)))
    return std::nullopt;
  return static_cast<i32>(*bits);
}

template <u32 kMostLanes>
auto VectorSelection<kMostLanes>::pattern_of(const Inst& access) const -> LanePattern {
  constexpr u32 kMaxOffset = 1 << 28;
  const std::optional<VectorBits> table = constant_lanes(access.lane_offsets());
  if (!table || std::ranges::min(*table) != 0 || std::ranges::max(*table) > kMaxOffset) return {};
  return {table, lanes_};
}

template <u32 kMostLanes>
bool VectorSelection<kMostLanes>::LanePattern::has_stride(u32 stride, u32 count) const {
  for (u32 lane = 0; table && lane < lanes; ++lane)
    if ((*table)[lane] != (*table)[lane - lane % count] + lane % count * stride) return false;
  return table.has_value();
}

template <u32 kMostLanes>
u32 VectorSelection<kMostLanes>::LanePattern::twins_of(u32 lane) const {
  u32 twins = 1 << lane;
  for (u32 other = 0; table && other < lanes; ++other) twins |= ((*table)[other] == (*table)[lane]) << other;
  return twins;
}

template <u32 kMostLanes>
u32 VectorSelection<kMostLanes>::LanePattern::span(u32 bytes) const {
  return std::ranges::max(*table) + bytes;
}

// A loop's param is left to die where it is stepped.
template <u32 kMostLanes>
ir::Value VectorSelection<kMostLanes>::without_constant(Value pointer, i32& displacement) const {
  constexpr i64 kSmall = 1 << 24;
  const Inst& sum = in_[pointer];
  const std::optional<i32> constant = sum.op == Op::Iadd ? immediate(sum.right()) : std::nullopt;
  if (!constant || in_[sum.left()].op == Op::Param || std::abs(i64{displacement} + *constant) > kSmall) return pointer;
  displacement += *constant;
  return sum.left();
}

// Compares again rather than test the comparison's stored result, unless that would undo its move out of a loop.
template <u32 kMostLanes>
Condition VectorSelection<kMostLanes>::test(Value condition) {
  const Inst& inst = in_[condition];
  if (inst.op == Op::Inot) return opposite(test(inst.operand()));
  const bool is_comparison =
      has(inst.op, ir::kAlu) && info(inst.op).result() == 'b' && !is_float(in_.type(inst.left()));
  if (is_comparison && in_[inst.region].loop_depth == in_[region_].loop_depth)
    return compare(inst.op, inst.left(), inst.right());
  return is_not_zero(gpr(condition));
}

// De Morgan's laws, so that a mask which is at hand only inverted is never turned back.
template <u32 kMostLanes>
void VectorSelection<kMostLanes>::mask_logic(Value value) {
  const Inst& inst = in_[value];
  Value x = inst.left(), y = inst.args.back();
  if (inst.op == Op::Inot) {
    if (forms_[x].inverse) return define_vector(value, {forms_[x].inverse});
    return define_inverse(value, vec(x));
  }
  if (!forms_[x].inverse) std::swap(x, y);
  const Reg not_x = forms_[x].inverse, not_y = forms_[y].inverse;
  const bool is_and = inst.op == Op::Iand;
  if (inst.op == Op::Ixor) return define_vector(value, {logic(Logic::Xor, {vec(x), vec(y)})});
  if (!not_x) return define_vector(value, {logic(is_and ? Logic::And : Logic::Or, {vec(x), vec(y)})});
  if (not_y) return define_inverse(value, logic(is_and ? Logic::Or : Logic::And, {not_x, not_y}));
  if (is_and) return define_vector(value, {logic(Logic::AndNot, {vec(y), not_x})});
  define_inverse(value, logic(Logic::AndNot, {not_x, vec(y)}));
}

// Arguments and results pass through the call block, which lies in the caller's frame.
template <u32 kMostLanes>
void VectorSelection<kMostLanes>::select_call(const Inst& inst) {
  const auto in_block = [](u32 offset) { return Address{.displacement = static_cast<i32>(offset)}; };
  const std::span<const Value> arguments = inst.arguments();
  const abi::CallBlock block{lanes_, static_cast<u32>(arguments.size())};
  reserve_call_block(block.result(inst.results.size()));

  store_vector(in_block(abi::CallBlock::mask()), vec(inst.mask()));
  for (u32 i = 0; i < arguments.size(); ++i) {
    const Value argument = arguments[i];
    const Address slot = in_block(block.argument(i));
    if (inst.as<ir::RoutineCall>().is_uniform(i) && !is_float(in_.type(argument))) {
      store_scalar(slot, gpr(argument), byte_size(in_.type(argument)));
    } else {
      store_vector(slot, vec(argument));
    }
  }
  call(gpr(inst.routine()));
  for (u32 i = 0; i < inst.results.size(); ++i)
    define_vector(inst.results[i], {load_vector(in_block(block.result(i)))});
}

template class VectorSelection<4>;
template class VectorSelection<16>;

}  // namespace weft::codegen
