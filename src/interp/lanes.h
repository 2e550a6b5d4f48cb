// A set of a workgroup's invocations, by local index.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "base/id.h"

namespace weft::interp {

inline constexpr u32 kMaxInvocations = 1024;

class Lanes {
 public:
  static Lanes first(u32 count) {
    Lanes lanes;
    for (u32 lane = 0; lane < count; ++lane) lanes.insert(lane);
    return lanes;
  }

  bool operator==(const Lanes&) const = default;
  bool empty() const { return *this == Lanes(); }
  bool contains(u32 lane) const { return lane < kMaxInvocations && (words_[lane / 64] >> lane % 64 & 1) != 0; }
  void insert(u32 lane) { words_[lane / 64] |= u64{1} << lane % 64; }
  void insert(const Lanes& other) {
    for (u32 i = 0; i < kWords; ++i) words_[i] |= other.words_[i];
  }
  void erase(const Lanes& other) {
    for (u32 i = 0; i < kWords; ++i) words_[i] &= ~other.words_[i];
  }

  /// Those whose entry in `row` is true.
  Lanes where(const u64* row) const {
    Lanes chosen;
    for (u32 i = 0; i < kWords; ++i) {
      u64 word = 0;
      for (u32 bit = std::bit_width(words_[i]); bit-- > 0;) word = word << 1 | (row[64 * i + bit] & 1);
      chosen.words_[i] = word & words_[i];
    }
    return chosen;
  }

  /// A bit for each lane of the subgroup that starts at `first`.
  u64 subgroup(u32 first, u32 size) const { return words_[first / 64] >> first % 64 & ~u64{0} >> (64 - size); }
  Lanes only_subgroup(u32 first, u32 size) const {
    Lanes own;
    own.words_[first / 64] = subgroup(first, size) << first % 64;
    return own;
  }

  /// Consecutive lanes.
  struct Run {
    u32 begin, end;
  };
  void list_runs(std::vector<Run>& runs) const {
    runs.clear();
    for (u32 i = 0; i < kWords; ++i) {
      for (u64 word = words_[i]; word != 0; word &= word + (word & -word)) {
        const u32 bit = std::countr_zero(word), begin = 64 * i + bit, end = begin + std::countr_one(word >> bit);
        if (!runs.empty() && runs.back().end == begin) {
          runs.back().end = end;
        } else {
          runs.push_back({begin, end});
        }
      }
    }
  }

 private:
  static constexpr u32 kWords = kMaxInvocations / 64;
  std::array<u64, kWords> words_{};
};

/// The invocations that are running.
class ActiveLanes {
 public:
  void operator=(const Lanes& lanes) {
    if (lanes == set_) return;
    set_ = lanes;
    lanes.list_runs(runs_);
  }
  const Lanes& set() const { return set_; }
  const std::vector<Lanes::Run>& runs() const { return runs_; }
  bool empty() const { return runs_.empty(); }
  u32 front() const { return runs_.front().begin; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Lanes::Run run : runs_)
      for (u32 lane = run.begin; lane < run.end; ++lane) visit(lane);
  }

  /// Visits runs that cover the set. They bridge short gaps, which are cheaper to compute than to skip.
  template <class Visit>
  void for_each_cover(Visit visit) const {
    constexpr u32 kShortGap = 16;
    for (size_t i = 0; i < runs_.size(); ++i) {
      const u32 begin = runs_[i].begin;
      while (i + 1 < runs_.size() && runs_[i + 1].begin - runs_[i].end < kShortGap) ++i;
      visit(begin, runs_[i].end);
    }
  }

 private:
  Lanes set_;
  std::vector<Lanes::Run> runs_;
};

}  // namespace weft::interp
