#include "check/history.h"

#include <algorithm>

namespace weft::check {
namespace {

template <class T>
void double_each(std::vector<T>& items) {
  items.resize(2 * items.size());
  for (size_t i = items.size(); i-- > 0;) items[i] = items[i / 2];
}

}  // namespace

inline History::Page& History::page_of(uintptr_t address) {
  const uintptr_t number = address / kPageBytes;
  auto& [recent_number, page] = recent_[number % recent_.size()];
  if (recent_number != number) {
    recent_number = number;
    page = &pages_[number];
  }
  return *page;
}

void History::halve_cells(Page& page) {
  --page.cell_bits;
  double_each(page.cells);
  double_each(page.atomics);
}

inline void History::add_to(Pair& pair, Stamp stamp) const {
  if (is_behind(pair[0], stamp.lane)) {
    pair[0] = stamp;
  } else if (is_behind(pair[1], stamp.lane) || ordering_.share_subgroup(pair[0].lane, pair[1].lane)) {
    pair[1] = stamp;
  }
}

inline void History::access_cell(Page& page, u32 index, Stamp stamp, Stamp& rival) const {
  const auto compare = [&](Stamp earlier) {
    if (rival.time == 0 && !is_behind(earlier, stamp.lane)) rival = earlier;
  };
  const Use use = use_of(stamp);
  Cell& cell = page.cells[index];
  compare(cell.write);
  if (use <= Use::Write && !page.atomics.empty())
    for (const Stamp atomic : page.atomics[index]) compare(atomic);
  if (use == Use::Read || use == Use::AtomicRead) return add_to(cell.reads, stamp);

  for (const Stamp read : cell.reads)
    if (use == Use::Write || use_of(read) == Use::Read) compare(read);
  if (use == Use::Write) {
    cell.write = stamp;
  } else {
    page.atomics.resize(page.cells.size());
    add_to(page.atomics[index], stamp);
  }
}

bool History::try_settled_reads(const interp::ActiveLanes& lanes, std::byte* const* targets, u32 bytes, Stamp stamp) {
  if (!is_shared_ || bytes != 4) return false;
  const u32 settled = std::max(ordering_.last_barrier(), floor_ = ordering_.workgroup_start());
  for (const interp::Lanes::Run run : lanes.runs()) {
    for (u32 lane = run.begin; lane < run.end; ++lane) {
      const auto address = reinterpret_cast<uintptr_t>(targets[lane]);
      Page& page = page_of(address);
      Cell& cell = page.cells[address % kPageBytes / 4];
      if (address % 4 != 0 || page.cell_bits != 2 || !page.atomics.empty() || cell.write.time >= settled) return false;
      stamp.lane = lane;
      add_to(cell.reads, stamp);
      // Of neighbours that read one word, a pair would keep only the first and the last.
      while (lane + 2 < run.end && targets[lane + 1] == targets[lane] && targets[lane + 2] == targets[lane]) ++lane;
    }
  }
  return true;
}

Stamp History::access(const std::byte* at, u32 bytes, Stamp stamp) {
  if (is_shared_) floor_ = ordering_.workgroup_start();
  const auto first = reinterpret_cast<uintptr_t>(at);
  Stamp rival;
  for (uintptr_t address = first; address < first + bytes;) {
    Page& page = page_of(address);
    while (((first | bytes) & ((1U << page.cell_bits) - 1)) != 0) halve_cells(page);
    access_cell(page, address % kPageBytes >> page.cell_bits, stamp, rival);
    address += 1U << page.cell_bits;
  }
  return rival;
}

}  // namespace weft::check
