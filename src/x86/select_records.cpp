// Gathers and scatters of two to four words a lane: one access for each lane, and a transposition.
#include "x86/selector.h"

namespace weft::x86 {

using namespace ir;

// Transposes the 4 x 4 words in each 128-bit half.
std::array<Reg, 4> Selector::transpose(const std::array<Reg, 4>& rows) {
  const Pair upper = widen_words(rows[0], rows[1]), lower = widen_words(rows[2], rows[3]);
  std::array<Reg, 4> columns;
  for (u32 i = 0; i < 4; ++i) columns[i] = v(M::vshufps, {upper[i / 2], lower[i / 2]}, i % 2 == 0 ? 0x44 : 0xee);
  return columns;
}

void Selector::gather_pairs(Lanes& lanes, ValueRange results) {
  Pair halves;
  for (u32 half = 0; half < 2; ++half) {
    const u32 first = 2 * half;
    if (lanes.has_stride(8, 2)) {
      halves[half] = load_halves(lanes[first], lanes[first + 4]);
      continue;
    }
    halves[half] = vload(M::vpbroadcastq, lanes[first]);
    for (u32 i = 1; i < 4 && !lanes.has_stride(0); ++i)
      halves[half] =
          v(M::vpblendd, {halves[half], vload(M::vpbroadcastq, lanes[first + i / 2 * 4 + i % 2])}, 3 << 2 * i);
  }
  define_vector(results[0], {low_words(halves)});
  define_vector(results[1], {high_words(halves)});
  forms_[results[0]].wide = halves;
}

void Selector::gather_quads(Lanes& lanes, ValueRange results) {
  if (lanes.has_stride(0)) {
    for (u32 i = 0; i < results.size(); ++i)
      define_vector(results[i], {vload(M::vpbroadcastd, lanes.start.plus(4 * i))});
    return;
  }
  const auto has_fourth_word = [&](u32 lane) {
    return results.size() == 4 || lanes.has_slack() || (lanes.table && (*lanes.table)[lane] + 16 <= lanes.span(12));
  };
  const auto three_words = [&](u32 lane) { return vload(M::vmaskmovps, lanes[lane], 16, constant({~0U, ~0U, ~0U})); };
  std::array<Reg, 4> rows;
  for (u32 lane = 0; lane < 4; ++lane) {
    const Reg low = has_fourth_word(lane) ? vload(M::vload, lanes[lane], 16) : three_words(lane);
    rows[lane] = has_fourth_word(lane + 4) ? vload(M::vinserti128, lanes[lane + 4], 16, low, 1)
                                           : v(M::vinserti128, {low, three_words(lane + 4)}, 1);
  }
  const std::array<Reg, 4> columns = transpose(rows);
  for (u32 i = 0; i < results.size(); ++i) define_vector(results[i], {columns[i]});
}

void Selector::scatter_records(Lanes& lanes, std::span<const Value> values) {
  if (values.size() == 2) {
    const Inst &low = in_[values[0]], &high = in_[values[1]];
    const bool is_split = low.op == Op::Unpack64X && high.op == Op::Unpack64Y && low.args[0] == high.args[0];
    const Pair halves =
        is_split ? Pair{vec(low.args[0], 0), vec(low.args[0], 1)} : widen_words(vec(values[0]), vec(values[1]));
    for (u32 lane = 0; lane < kLanes; lane += 2) {
      const Reg both = halves[lane / 2 % 2];
      if (lanes.has_stride(8, 2)) {
        add_access(M::vstore, lanes[lane], 16, {both}, lane / 4);
        continue;
      }
      const Reg own = lane < 4 ? both : v(M::vextracti128, {both}, 1);
      for (const u32 i : {0U, 1U}) add_access(M::vstore, lanes[lane + i], 8, {own}, i);
    }
    return;
  }
  const std::array<Reg, 4> rows = transpose({vec(values[0]), vec(values[1]), vec(values[2]), vec(values.back())});
  for (u32 lane = 0; lane < kLanes; ++lane) {
    const Address at = lanes[lane];
    if (values.size() == 4) {
      add_access(M::vstore, at, 16, {rows[lane % 4]}, lane / 4);
      continue;
    }
    const Reg own = lane < 4 ? rows[lane] : v(M::vextracti128, {rows[lane % 4]}, 1);
    add_access(M::vstore, at, 8, {own}, 0);
    add_access(M::vstore, at.plus(8), 4, {own}, 2);
  }
}

}  // namespace weft::x86
