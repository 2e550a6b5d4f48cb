// The last accesses to each piece of memory, by address, so that two bindings of one buffer share them.
#pragma once

#include "check/ordering.h"

namespace weft::check {

enum class Use : u8 { Read, Write, AtomicRead, AtomicWrite };

/// A site's number ends in its use.
constexpr Use use_of(Stamp stamp) { return static_cast<Use>(stamp.site & 3); }

class History {
 public:
  /// Shared memory's history starts again with each workgroup.
  History(const Ordering& ordering, bool is_shared) : ordering_(ordering), is_shared_(is_shared) {}

  /// Records an access, and returns an earlier one that it races with, if there is one.
  Stamp access(const std::byte* at, u32 bytes, Stamp stamp);
  /// A quicker way for what most reads of shared memory are: aligned words that were last written before a barrier.
  /// Where it returns false it has done no harm, and each read must go through access().
  bool try_settled_reads(const interp::ActiveLanes& lanes, std::byte* const* targets, u32 bytes, Stamp stamp);

 private:
  static constexpr u32 kPageBytes = 4096;

  /// Two of any number of accesses that do not conflict with each other. They are of different invocations, and
  /// where it can be of different subgroups, so whatever races with any nearly always races with one.
  using Pair = std::array<Stamp, 2>;
  struct Cell {
    Stamp write;
    Pair reads;
  };
  /// Has a cell for each word, until an access is narrower.
  struct Page {
    u32 cell_bits = 2;
    std::vector<Cell> cells = std::vector<Cell>(kPageBytes >> 2);
    std::vector<Pair> atomics;  // none before the first
  };

  Page& page_of(uintptr_t address);
  static void halve_cells(Page& page);
  bool is_behind(Stamp earlier, u32 lane) const { return earlier.time < floor_ || ordering_.precedes(earlier, lane); }
  void add_to(Pair& pair, Stamp stamp) const;
  void access_cell(Page& page, u32 index, Stamp stamp, Stamp& rival) const;

  const Ordering& ordering_;
  const bool is_shared_;
  u32 floor_ = 1;
  std::unordered_map<uintptr_t, Page> pages_;
  std::array<std::pair<uintptr_t, Page*>, 256> recent_{};
};

}  // namespace weft::check
