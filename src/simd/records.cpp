#include "simd/records.h"

#include <algorithm>

#include "simd/queries.h"

namespace weft::simd {
namespace {

using namespace ir;

// These keep the scan linear.
constexpr size_t kMaxOpenSets = 8;
constexpr size_t kMaxNeighbours = 64;
constexpr u32 kMaxBoundsTestDepth = 5;

bool may_conflict(const Inst& a, const Inst& b) {
  if (a.op == Op::LoadAt && b.op == Op::LoadAt) return false;
  if (((a.flags | b.flags) & kInvariant) != 0) return false;
  const auto x = a.as<Access>(), y = b.as<Access>();
  if (!x.object || !y.object) return true;
  return x.space == y.space && (x.space == Space::Buffer || x.object == y.object);
}

}  // namespace

Records::Records(const Function& function, const Shapes& shapes)
    : function_(function), shapes_(shapes), numbers_(function.size()) {
  for (u32 region = 0; region < function.region_count(); ++region) scan(Region(region));
}

void Records::scan(Region region) {
  std::vector<Neighbours> open;
  for (const Value value : function_.instructions(region)) {
    const Inst& inst = function_[value];
    if (has(inst.op, kPure)) continue;
    const bool is_plain = inst.op == Op::LoadAt || inst.op == Op::StoreAt;
    if (is_plain && inst.as<Access>().is_coherent == 0) {
      add(value, open);
      continue;
    }
    for (Neighbours& neighbours : open) close(neighbours);
    open.clear();
    if (is_plain) add_record({&value, 1}, inst.as<Access>().bytes);
  }
}

void Records::add(Value access, std::vector<Neighbours>& open) {
  const Inst& inst = function_[access];
  const bool is_scalar = shapes_[inst.args[0]].is_scalar() && shapes_[inst.args[1]].is_scalar();
  bool has_joined = false;
  for (Neighbours& neighbours : open) {
    if (!has_joined && !is_scalar && can_join(neighbours, access)) {
      neighbours.members.push_back(access);
      has_joined = true;
    } else if (may_conflict(function_[neighbours.members[0]], inst)) {
      close(neighbours);
    }
  }
  if (open.size() == kMaxOpenSets) close(open[0]);
  std::erase_if(open, [](const Neighbours& neighbours) { return neighbours.members.empty(); });

  if (is_scalar) return add_record({&access, 1}, inst.as<Access>().bytes);
  if (has_joined) return;
  open.push_back({split_constant(function_, inst.args[1]).root, {access}});
}

bool Records::can_join(const Neighbours& neighbours, Value access) const {
  const Inst &first = function_[neighbours.members[0]], &inst = function_[access];
  const Sum offset = split_constant(function_, inst.args[1]);
  if (inst.op != first.op || inst.args[0] != first.args[0] || offset.root != neighbours.root ||
      inst.flags != first.flags || inst.as<Access>().object != first.as<Access>().object ||
      neighbours.members.size() == kMaxNeighbours)
    return false;
  if (inst.op == Op::LoadAt) return can_compute_before(inst.args[2], neighbours.members[0]);
  // Stores to the same bytes must keep their order.
  return std::ranges::none_of(neighbours.members, [&](Value member) {
    const i64 distance = i64{split_constant(function_, function_[member].args[1]).constant} - offset.constant;
    return distance < inst.as<Access>().bytes && -distance < function_[member].as<Access>().bytes;
  });
}

bool Records::can_compute_before(Value value, Value place, u32 depth) const {
  const Inst& inst = function_[value];
  if (value < place || inst.op == Op::Const) return true;
  return has(inst.op, kPure) && depth < kMaxBoundsTestDepth &&
         std::ranges::all_of(inst.args, [&](Value arg) { return can_compute_before(arg, place, depth + 1); });
}

void Records::close(Neighbours& neighbours) {
  if (neighbours.members.empty()) return;
  const auto start_of = [&](Value access) -> i64 {
    return split_constant(function_, function_[access].args[1]).constant;
  };
  const auto size_of = [&](Value access) -> u32 { return function_[access].as<Access>().bytes; };
  std::ranges::sort(neighbours.members, {}, [&](Value access) { return std::pair(start_of(access), access); });

  // Records that overlap from lane to lane, as a stencil's would, cost more than their fields one by one.
  const u32 spacing = shapes_.spacing(shapes_[function_[neighbours.members[0]].args[1]]).value_or(0);
  const u32 most = spacing == 0 ? kMaxRecordBytes : std::min(spacing, kMaxRecordBytes);

  for (std::span<const Value> left = neighbours.members; !left.empty();) {
    u32 count = 1, bytes = size_of(left[0]);
    for (u32 i = 1, run = bytes; i < left.size() && start_of(left[i]) == start_of(left[0]) + run; ++i) {
      if (run % std::min(size_of(left[i]), 4U) != 0 || (run += size_of(left[i])) > most) break;
      if (run == 2 || run % 4 == 0) count = i + 1, bytes = run;
    }
    add_record(left.first(count), bytes);
    left = left.subspan(count);
  }
  neighbours.members.clear();
}

void Records::add_record(std::span<const Value> members, u32 bytes) {
  records_.push_back({{members.begin(), members.end()}, bytes});
  const auto [first, last] = std::ranges::minmax(members);
  numbers_[function_[first].op == Op::LoadAt ? first : last] = static_cast<u32>(records_.size());
}

}  // namespace weft::simd
