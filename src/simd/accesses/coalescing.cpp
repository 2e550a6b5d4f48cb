// Interleaved access groups (Nuzman, Rosen and Zaks, "Auto-Vectorization of Interleaved Data for SIMD", PLDI 2006).
//
//   load_at %v, %i * 16;  load_at %v, %i * 16 + 4;  load_at %v, %i * 16 + 8     one group of 12 bytes
//   load_at %a, %i * 4;   load_at %a, %i * 4 + 4                                two groups, since lanes overlap
//
// A group's loads move up to the first, and its stores down to the last, so whatever may alias them ends it.
#include "simd/accesses/coalescing.h"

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

AccessGroups::AccessGroups(const Function& function, const Shapes& shapes, Speculation& speculation)
    : function_(function), shapes_(shapes), speculation_(speculation), numbers_(function.size()) {
  for (u32 region = 0; region < function.region_count(); ++region) scan(Region(region));
}

void AccessGroups::scan(Region region) {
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
    if (is_plain) add_group({&value, 1}, inst.as<Access>().bytes);
  }
}

void AccessGroups::add(Value access, std::vector<Neighbours>& open) {
  const Inst& inst = function_[access];
  const bool is_scalar =
      shapes_[inst.base()].is_scalar() && shapes_.scalar_level(shapes_[inst.offset()]) != Level::Lane;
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

  if (is_scalar) return add_group({&access, 1}, inst.as<Access>().bytes);
  if (has_joined) return;
  open.push_back({split_constant(function_, inst.offset()).root, {access}});
}

bool AccessGroups::can_join(const Neighbours& neighbours, Value access) const {
  const Inst &first = function_[neighbours.members[0]], &inst = function_[access];
  const Sum offset = split_constant(function_, inst.offset());
  if (inst.op != first.op || inst.base() != first.base() || offset.root != neighbours.root ||
      inst.flags != first.flags || inst.as<Access>().object != first.as<Access>().object ||
      neighbours.members.size() == kMaxNeighbours)
    return false;
  if (inst.op == Op::LoadAt) return can_compute_before(inst.mask(), neighbours.members[0]);
  // Stores to the same bytes must keep their order.
  return std::ranges::none_of(neighbours.members, [&](Value member) {
    const i64 distance = i64{split_constant(function_, function_[member].offset()).constant} - offset.constant;
    return distance < inst.as<Access>().bytes && -distance < function_[member].as<Access>().bytes;
  });
}

bool AccessGroups::can_compute_before(Value value, Value user, u32 depth) const {
  const Inst& inst = function_[value];
  if (value < user || inst.op == Op::Const) return true;
  return has(inst.op, kPure) && depth < kMaxBoundsTestDepth &&
         std::ranges::all_of(inst.args, [&](Value arg) { return can_compute_before(arg, user, depth + 1); });
}

void AccessGroups::close(Neighbours& neighbours) {
  if (neighbours.members.empty()) return;
  const auto start_of = [&](Value access) -> i64 {
    return split_constant(function_, function_[access].offset()).constant;
  };
  const auto size_of = [&](Value access) -> u32 { return function_[access].as<Access>().bytes; };
  std::ranges::sort(neighbours.members, {}, [&](Value access) { return std::pair(start_of(access), access); });

  // Groups that overlap from lane to lane, as a stencil's would, cost more than their fields one by one.
  const u32 spacing =
      neighbours.members.size() == 1 ? 0 : speculation_.spacing(function_[neighbours.members[0]].offset()).value_or(0);
  const u32 most = spacing == 0 ? kMaxGroupBytes : std::min(spacing, kMaxGroupBytes);

  for (std::span<const Value> left = neighbours.members; !left.empty();) {
    u32 count = 1, bytes = size_of(left[0]);
    for (u32 i = 1, run = bytes; i < left.size() && start_of(left[i]) == start_of(left[0]) + run; ++i) {
      if (run % std::min(size_of(left[i]), 4U) != 0 || (run += size_of(left[i])) > most) break;
      if (run == 2 || run % 4 == 0) count = i + 1, bytes = run;
    }
    add_group(left.first(count), bytes);
    left = left.subspan(count);
  }
  neighbours.members.clear();
}

void AccessGroups::add_group(std::span<const Value> members, u32 bytes) {
  const auto shares_test = [&](Value member) { return function_[member].mask() == function_[members[0]].mask(); };
  groups_.push_back({{members.begin(), members.end()}, bytes, std::ranges::all_of(members, shares_test)});
  const auto [first, last] = std::ranges::minmax(members);
  numbers_[function_[first].op == Op::LoadAt ? first : last] = static_cast<u32>(groups_.size());
}

}  // namespace weft::simd
