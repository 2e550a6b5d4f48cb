#include "graphics/debug/draw_trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace weft::graphics {
namespace {

constexpr size_t kMostPrintedBytes = 64 << 20;

auto rank_of(const check::Report& report) {
  const std::array<u32, 3>& id = report.sites.back().invocation;
  return std::tuple(id[2], id[1], id[0], report.message);
}

}  // namespace

void DrawTrace::add(ir::Stage stage, std::vector<check::Report> reports) {
  if (reports.empty()) return;
  const std::lock_guard lock(mutex_);
  for (check::Report& report : reports) {
    const auto known = std::ranges::find_if(
        reports_, [&](const auto& other) { return other.first == stage && other.second.place == report.place; });
    if (known == reports_.end()) {
      reports_.emplace_back(stage, std::move(report));
      continue;
    }
    const u64 count = known->second.count + report.count;
    if (rank_of(report) < rank_of(known->second)) known->second = std::move(report);
    known->second.count = count;
  }
}

void DrawTrace::add(std::vector<Print> prints) {
  const std::lock_guard lock(mutex_);
  for (Print& print : prints)
    if ((printed_bytes_ += sizeof print + print.text.size()) <= kMostPrintedBytes) prints_.push_back(std::move(print));
}

void DrawTrace::add(std::vector<Fragment> fragments) {
  if (fragments.empty()) return;
  const std::lock_guard lock(mutex_);
  std::ranges::move(fragments, std::back_inserter(fragments_));
}

std::vector<std::pair<ir::Stage, check::Report>> DrawTrace::take_reports() {
  std::ranges::sort(reports_, {}, [](const auto& each) {
    const check::Site& site = each.second.sites.front();
    return std::tie(each.first, site.file, site.line, each.second.place);
  });
  return std::exchange(reports_, {});
}

// One thread draws all of a pixel's fragments, in order, so a stable sort keeps that.
std::vector<std::string> DrawTrace::take_prints() {
  if (std::exchange(printed_bytes_, 0) > kMostPrintedBytes)
    fmt::print(stderr, "weft: the shaders printed past the limit of {} MiB for a draw, so some messages are missing\n",
               kMostPrintedBytes >> 20);
  std::stable_sort(prints_.begin(), prints_.end(),
                   [](const Print& a, const Print& b) { return a.invocation.rank() < b.invocation.rank(); });
  std::vector<std::string> lines;
  for (Print& print : std::exchange(prints_, {})) lines.push_back(std::move(print.text));
  return lines;
}

std::vector<Fragment> DrawTrace::take_fragments() {
  std::stable_sort(fragments_.begin(), fragments_.end(),
                   [](const Fragment& a, const Fragment& b) { return a.layer < b.layer; });
  return std::exchange(fragments_, {});
}

}  // namespace weft::graphics
