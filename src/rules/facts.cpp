#include "rules/facts.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/evaluate.h"

namespace weft::rules {
namespace {

// Bounds the stack, not the time: each value is visited once.
constexpr u32 kMaxFactDepth = 24;
constexpr u32 kMostLanesInGang = 64, kMostLanesInVector = 16;

u8 traits_of_constant(double value) {
  return (std::isnan(value) ? 0 : kNeverNan) | (std::isinf(value) ? 0 : kNeverInfinite) |
         (value > std::floor(value) ? 0 : kNeverFractional) | (value < 0 ? 0 : kNeverNegative) |
         (value == 0 && std::signbit(value) ? 0 : kNeverMinusZero);
}

Facts at_most(ir::Type type, u64 limit) {
  Facts facts = Facts::unknown(type);
  facts.umax = std::min(facts.umax, limit);
  return facts.tightened(type);
}

Facts word_below(u32 limit) { return at_most(ir::Type::I32, u64{limit} - 1); }

Facts facts_of_load(ir::Type type, const ir::Inst& load) {
  return at_most(type, ~u64{0} >> (64 - 8 * load.as<ir::Access>().bytes));
}

Facts facts_of_lanes(const ir::Function& function, const ir::Inst& build) {
  Facts facts = Facts::exactly(build.type, function[build.args.front()].imm);
  for (const ir::Value lane : build.args) {
    if (!function.constant(lane)) return Facts::unknown(build.type);
    facts = facts.either(Facts::exactly(build.type, function[lane].imm));
  }
  return facts;
}

bool copies_lanes(ir::Op op) {
  return op == ir::Op::Splat || op == ir::Op::ReadFirst || op == ir::Op::Permute || op == ir::Op::Extract;
}

// The operand that is shifted, divided or converted counts as the worst that it could be.
bool is_surely_defined(const ir::Function& function, const ir::Inst& inst) {
  if (!ir::has(inst.op, ir::kUndefinedOnGpus)) return true;
  const ir::Type source = function.type(inst.operand());
  if (ir::is_float(source)) return false;
  ir::Operands operands{ir::sign_bit(source)};
  for (size_t i = inst.op == ir::Op::BitfieldInsert ? 2 : 1; i < inst.args.size(); ++i) {
    if (!function.constant(inst.args[i])) return false;
    operands[i] = function[inst.args[i]].imm;
  }
  return ir::is_defined_on_gpus(inst.op, source, inst.type, operands);
}

}  // namespace

Facts Facts::unknown(ir::Type type) {
  const auto greatest = static_cast<i64>(ir::all_ones(type) >> 1);
  return {.maybe_ones = ir::all_ones(type), .umax = ir::all_ones(type), .imin = ~greatest, .imax = greatest};
}

Facts Facts::exactly(ir::Type type, u64 bits) {
  const i64 value = ir::sign_extend(type, bits);
  const u8 traits = ir::is_float(type) ? traits_of_constant(ir::float_value(type, bits)) : 0;
  return {bits, bits, bits, bits, value, value, traits};
}

Facts Facts::either(const Facts& other) const {
  return {.maybe_ones = maybe_ones | other.maybe_ones,
          .known_ones = known_ones & other.known_ones,
          .umin = std::min(umin, other.umin),
          .umax = std::max(umax, other.umax),
          .imin = std::min(imin, other.imin),
          .imax = std::max(imax, other.imax),
          .traits = static_cast<u8>(traits & other.traits)};
}

Facts Facts::tightened(ir::Type type) const {
  const u64 ones = ir::all_ones(type), sign = ir::sign_bit(type);
  Facts it = *this;
  it.umin = std::max(umin, known_ones);
  it.umax = std::min(umax, maybe_ones);
  // A range that lies on one side of the other order's wrap is a range in both orders.
  if ((imin < 0) == (imax < 0)) {
    it.umin = std::max(it.umin, static_cast<u64>(imin) & ones);
    it.umax = std::min(it.umax, static_cast<u64>(imax) & ones);
  }
  if (((it.umin ^ it.umax) & sign) == 0) {
    it.imin = std::max(imin, ir::sign_extend(type, it.umin));
    it.imax = std::min(imax, ir::sign_extend(type, it.umax));
  }
  const u64 varying = it.umin == it.umax ? 0 : ~u64{0} >> std::countl_zero(it.umin ^ it.umax);
  it.maybe_ones &= it.umax | varying;
  it.known_ones |= it.umin & ~varying;
  return it;
}

void FactFinder::assume(ir::Value value, const Facts& facts) {
  found_.push_back(facts);
  places_.grow_to(value) = static_cast<u32>(found_.size());
}

u32 FactFinder::find(const ir::Function& function, ir::Value value, u32 depth) {
  if (const u32 place = places_.grow_to(value)) return place - 1;
  const ir::Inst& inst = function[value];
  const bool is_copy = copies_lanes(inst.op);
  if (!is_copy && !ir::can_evaluate(inst.op)) {
    assume(value, of_leaf(function, inst));
  } else if (depth == kMaxFactDepth || inst.type == ir::Type::Bool) {
    assume(value, Facts::unknown(inst.type));
  } else if (is_copy) {
    const u32 place = find(function, inst.operand(), depth + 1);
    places_[value] = place + 1;
  } else {
    assume(value, of_alu(function, inst, depth));
  }
  return places_[value] - 1;
}

Facts FactFinder::of_alu(const ir::Function& function, const ir::Inst& inst, u32 depth) {
  if (is_for_gpu_ && !is_surely_defined(function, inst)) return Facts::unknown(inst.type);
  const ir::Type source = function.type(inst.operand());
  const bool is_float = ir::is_float(inst.type);
  if (!is_float && ir::is_float(source))
    return inst.op == ir::Op::PackHalf ? word_below(1 << 16) : Facts::unknown(inst.type);

  // No op's facts depend on a fourth operand. Where it has fewer, any facts will do for the rest.
  std::array<u32, 3> places{};
  for (size_t i = 0; i < std::min(inst.args.size(), places.size()); ++i)
    places[i] = find(function, inst.args[i], depth + 1);
  std::array operands{found_[places[0]], found_[places[1]], found_[places[2]]};
  if (!is_float) return integer_facts(inst.op, source, inst.type, operands);

  // A square is that of the magnitude.
  if ((inst.op == ir::Op::Fmul || inst.op == ir::Op::Ffma) && inst.left() == inst.right())
    operands[1].traits = operands[0].traits |= kNeverNegative | kNeverMinusZero;
  Facts facts = Facts::unknown(inst.type);
  facts.traits = float_traits(inst.op, source, inst.type, operands);
  return facts;
}

Facts FactFinder::of_leaf(const ir::Function& function, const ir::Inst& inst) const {
  const auto [x, y, z] = dimensions_.workgroup;
  const u32 invocations = x * y * z, lanes = dimensions_.subgroup;
  switch (inst.op) {
    case ir::Op::Const: return Facts::exactly(inst.type, inst.imm);
    case ir::Op::LocalId: return word_below(dimensions_.workgroup[inst.imm]);
    case ir::Op::LocalIndex: return word_below(invocations);
    case ir::Op::SubgroupLane: return word_below(lanes);
    case ir::Op::SubgroupId: return word_below(lanes == 0 ? invocations : (invocations + lanes - 1) / lanes);
    case ir::Op::Ballot: return word_below(lanes == 0 || lanes >= 32 ? 0 : 1 << lanes);
    case ir::Op::GangLane: return word_below(kMostLanesInGang);
    case ir::Op::MaskBits: return word_below(1 << kMostLanesInVector);
    case ir::Op::Build: return facts_of_lanes(function, inst);
    case ir::Op::LoadAt: return facts_of_load(inst.type, inst);
    case ir::Op::Result:
      if (function[inst.target()].op == ir::Op::Gather) return facts_of_load(inst.type, function[inst.target()]);
      [[fallthrough]];
    default: return Facts::unknown(inst.type);
  }
}

}  // namespace weft::rules
