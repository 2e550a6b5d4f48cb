// Reductions are butterflies, and scans are Sklansky's ("Conditional-Sum Addition Logic", 1960), which fixes the order
// in which floats are added:
//
//   a b c d   ->   a ab c cd   ->   a ab (ab)c (ab)(cd)
#include "simd/lanes/subgroups.h"

#include <algorithm>

#include "base/fail.h"
#include "ir/evaluate.h"
#include "simd/lanes/emitters.h"

namespace weft::simd {
namespace {

using namespace ir;

Value identity(Gang& gang, Op op, Type type) { return gang.b.constant(type, identity_of(op, type)); }

Value combine(Builder& b, Combiner by, Value lower, Value upper) {
  const Value result = b.alu(by.op, {lower, upper});
  return by.rounds_to_half ? b.alu(Op::UnpackHalf, {b.alu(Op::PackHalf, {result})}) : result;
}

// Each lane of the gang takes the lane that `source_of` names.
template <class SourceOf>
Parts rearrange(Gang& gang, const Parts& values, SourceOf source_of) {
  const u32 lanes = gang.target.lanes;
  return gang.each([&](u32 part) {
    const auto source = [&](u32 lane) -> u32 { return source_of(part * lanes + lane); };
    Value result;
    for (u32 from = 0; from < gang.part_count; ++from) {
      const Value is_from = gang.make_vector([&](u32 lane) { return source(lane) / lanes == from; }, Type::Bool);
      if (gang.b.function().is_constant(is_from, 0)) continue;
      const Value indices = gang.make_vector([&](u32 lane) { return source(lane) % lanes; });
      const Value moved = indices == gang.lane_numbers() ? values[from] : gang.permute(values[from], indices);
      result = result ? gang.b.alu(Op::Bcsel, {is_from, moved, result}) : moved;
    }
    return result;
  });
}

// Keeps `values` in the lanes whose number has none of `bits`.
Parts where_lane_has(Gang& gang, u32 bits, const Parts& replacements, const Parts& values) {
  return gang.each([&](u32 part) {
    const u32 first = part * gang.target.lanes;
    const Value has_bits = gang.make_vector([&](u32 lane) { return ((first + lane) & bits) != 0; }, Type::Bool);
    return gang.b.alu(Op::Bcsel, {has_bits, replacements[part], values[part]});
  });
}

class SubgroupOp {
 public:
  SubgroupOp(Gang& gang, Value value, u32 subgroup_size)
      : gang_(gang),
        b_(gang.b),
        inst_(gang.in[value]),
        size_(subgroup_size),
        width_(std::min(subgroup_size, gang.size)),
        lanes_(gang.target.lanes),
        operand_(gang.lanes(inst_.operand())) {}

  Parts emit() {
    switch (inst_.op) {
      case Op::Ballot: return ballot(operand_, static_cast<u32>(inst_.imm));
      case Op::ReadFirst: return read_first();
      case Op::Shuffle: return shuffle();
      default: return reduction();
    }
  }

 private:
  u32 parts_in_subgroup() const { return std::max(width_ / lanes_, 1U); }
  u32 first_part(u32 part) const { return part - part % parts_in_subgroup(); }
  Value subgroup_starts() {
    return gang_.make_vector([&](u32 lane) { return lane - lane % width_; });
  }

  Parts ballot(const Parts& votes, u32 word) {
    return gang_.each([&](u32 part) {
      Value bits = b_.word(0);
      for (u32 i = 0; i < parts_in_subgroup(); ++i) {
        if (i * lanes_ / 32 != word) continue;
        const u32 from = first_part(part) + i;
        const Value own = gang_.mask_bits(gang_.both(votes[from], gang_.mask[from]));
        bits = b_.alu(Op::Ior, {bits, gang_.with(Op::Ishl, own, i * lanes_ % 32)});
      }
      if (width_ >= lanes_) return bits;
      return gang_.with(Op::Iand, b_.alu(Op::Ushr, {bits, subgroup_starts()}), (1U << width_) - 1);
    });
  }

  Parts read_first() {
    if (gang_.is_all_on()) return rearrange(gang_, operand_, [&](u32 lane) { return lane - lane % width_; });
    const Parts numbers = gang_.each([&](u32 part) { return gang_.plus(gang_.lane_numbers(), part * lanes_); });
    return shuffle_by(reduce(gang_, {Op::Umin}, fill_inactive(gang_, Op::Umin, numbers, gang_.mask), width_));
  }

  Parts shuffle() {
    const Shape& shape = gang_.shapes[inst_.index()];
    if (shape.level == Level::Lane || (u64{1} << shape.known_bits) < size_)
      return shuffle_by(gang_.lanes(inst_.index()));
    const Steps& steps = gang_.shapes.steps(shape);
    return rearrange(gang_, operand_,
                     [&](u32 lane) { return lane - lane % width_ + (shape.residue + steps[lane]) % width_; });
  }

  Parts shuffle_by(const Parts& indices) {
    return gang_.each([&](u32 part) {
      const Value index = indices[part];
      if (width_ < lanes_)
        return gang_.permute(operand_[part],
                             b_.alu(Op::Ior, {gang_.with(Op::Iand, index, width_ - 1), subgroup_starts()}));
      Value result = gang_.permute(operand_[first_part(part)], index);
      for (u32 i = 1; i < parts_in_subgroup(); ++i) {
        const Value is_from = gang_.with(Op::Ieq, gang_.with(Op::Iand, index, width_ - lanes_), i * lanes_);
        result = b_.alu(Op::Bcsel, {is_from, gang_.permute(operand_[first_part(part) + i], index), result});
      }
      return result;
    });
  }

  Parts reduction() {
    const Op op = inst_.as<Reduction>().op;
    const Combiner by{op, (inst_.flags & kRoundsToHalf) != 0};
    const u32 given_cluster = inst_.as<Reduction>().cluster;
    const u32 cluster = given_cluster == 0 ? size_ : std::min<u32>(given_cluster, size_);
    const u32 width = std::min(cluster, width_);
    const Value nothing = identity(gang_, op, inst_.type);
    Parts values = fill_inactive(gang_, op, operand_, gang_.mask);
    if (inst_.op == Op::Reduce) {
      values = reduce(gang_, by, values, width);
      // A subgroup that is wider than the workgroup has lanes that no vector holds.
      return width == cluster ? values : gang_.each([&](u32 part) { return combine(b_, by, values[part], nothing); });
    }
    return inst_.op == Op::InclusiveScan ? inclusive_scan(gang_, by, values, width)
                                         : exclusive_scan(gang_, by, values, width);
  }

  Gang& gang_;
  Builder& b_;
  const Inst& inst_;
  u32 size_;
  u32 width_;  // how much of a subgroup the gang holds
  u32 lanes_;
  Parts operand_;
};

}  // namespace

Parts fill_inactive(Gang& gang, Op op, const Parts& values, const Parts& mask) {
  const Value nothing = identity(gang, op, gang.b.type(values[0]));
  return gang.each([&](u32 part) { return gang.b.alu(Op::Bcsel, {mask[part], values[part], nothing}); });
}

Parts inclusive_scan(Gang& gang, Combiner by, Parts values, u32 cluster) {
  for (u32 step = 1; step < cluster; step *= 2) {
    const Parts before = rearrange(gang, values, [&](u32 lane) { return (lane & -(2 * step)) + step - 1; });
    const Parts sums = gang.each([&](u32 part) { return combine(gang.b, by, before[part], values[part]); });
    values = where_lane_has(gang, step, sums, values);
  }
  return values;
}

Parts exclusive_scan(Gang& gang, Combiner by, const Parts& values, u32 cluster) {
  const Parts moved = rearrange(gang, inclusive_scan(gang, by, values, cluster),
                                [&](u32 lane) { return lane % cluster == 0 ? lane : lane - 1; });
  return where_lane_has(gang, cluster - 1, moved, gang.all_parts(identity(gang, by.op, gang.b.type(values[0]))));
}

Parts reduce(Gang& gang, Combiner by, Parts values, u32 cluster) {
  for (u32 step = 1; step < cluster; step *= 2) {
    // Of two zeros, fmin and fmax give the second, so for them every lane must see the same order.
    const bool is_symmetric = has(by.op, kCommutative);
    const Parts lower = is_symmetric ? values : rearrange(gang, values, [&](u32 lane) { return lane & ~step; });
    const Parts upper = rearrange(gang, values, [&](u32 lane) { return is_symmetric ? lane ^ step : lane | step; });
    values = gang.each([&](u32 part) { return combine(gang.b, by, lower[part], upper[part]); });
  }
  return values;
}

void emit_subgroup_op(Gang& gang, Value value, u32 subgroup_size) {
  if (has(gang.in[value].op, kExpanded))
    fail_unsupported("{} cannot run in a compute shader", name_of(gang.in[value].op));
  Parts parts = SubgroupOp(gang, value, subgroup_size).emit();
  if (gang.shapes[value].level != Level::Lane)
    parts = gang.each([&](u32 part) { return gang.extract(parts[part], gang.b.word(0)); });
  gang.define(value, parts);
}

}  // namespace weft::simd
