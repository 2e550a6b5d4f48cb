// Gathers and scatters of two to four words a lane: one access for each lane, and a transposition.
#include "targets/x86/selector.h"

namespace weft::x86 {

using namespace ir;

// Transposes the 4 x 4 words in each block.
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
      halves[half] = load_runs(lanes, first, 16);
      continue;
    }
    if (has_evex() && !lanes.has_stride(0)) {
      std::array<u32, kMostLanes / 2> which;
      for (u32 i = 0; i < which.size(); ++i) which[i] = first + i / 2 * 4 + i % 2;
      halves[half] = load_singly(lanes, which, 8);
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
    Reg& row = rows[lane] = has_fourth_word(lane) ? vload(M::vload, lanes[lane], 16) : three_words(lane);
    for (u32 block = 1, own = lane + 4; block < block_count(); ++block, own += 4)
      row = has_fourth_word(own) ? vload(M::vinsert, lanes[own], 16, row, block)
                                 : insert(row, three_words(own), 16, block);
  }
  const std::array<Reg, 4> columns = transpose(rows);
  for (u32 i = 0; i < results.size(); ++i) define_vector(results[i], {columns[i]});
}

void Selector::scatter_records(Lanes& lanes, std::span<const Value> values) {
  if (values.size() == 2) {
    const Inst &low = in_[values[0]], &high = in_[values[1]];
    const bool is_split = low.op == Op::Unpack64X && high.op == Op::Unpack64Y && low.operand() == high.operand();
    const Pair halves =
        is_split ? Pair{vec(low.operand(), 0), vec(low.operand(), 1)} : widen_words(vec(values[0]), vec(values[1]));
    for (u32 lane = 0; lane < lanes_; lane += 2) {
      const Reg both = halves[lane / 2 % 2];
      if (lanes.has_stride(8, 2)) {
        add_access(M::vstore, lanes[lane], 16, {both}, lane / 4);
        continue;
      }
      const Reg own = piece_of(both, 16, lane / 4);
      for (const u32 i : {0U, 1U}) add_access(M::vstore, lanes[lane + i], 8, {own}, i);
    }
    return;
  }
  const std::array<Reg, 4> rows = transpose({vec(values[0]), vec(values[1]), vec(values[2]), vec(values.back())});
  for (u32 lane = 0; lane < lanes_; ++lane) {
    const Address at = lanes[lane];
    if (values.size() == 4) {
      add_access(M::vstore, at, 16, {rows[lane % 4]}, lane / 4);
      continue;
    }
    const Reg own = piece_of(rows[lane % 4], 16, lane / 4);
    add_access(M::vstore, at, 8, {own}, 0);
    add_access(M::vstore, at.plus(8), 4, {own}, 2);
  }
}

}  // namespace weft::x86
