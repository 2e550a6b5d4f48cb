#include "check/findings.h"

#include <fmt/format.h>

namespace weft::check {

// The scalars of one vector access are many instructions but one place. Without lines, only the op tells places apart.
u64 Findings::place_of(const Event& event) const {
  if (event.inst == nullptr) return 0;
  const ir::SourceLine line = event.inst->location ? plan.module.locations[event.inst->location] : ir::SourceLine();
  return line.line != 0 ? u64{line.line} << 32 | line.file.index : static_cast<u64>(event.inst->op);
}

Report& Findings::report_for(Kind kind, ir::VariableId variable, const Event& cause, const Event& effect) {
  const u64 first = place_of(cause), second = kind == Kind::DataRace || first == 0 ? place_of(effect) : 0;
  const std::array<u64, 4> key{static_cast<u64>(kind), variable.index, std::min(first, second),
                               std::max(first, second)};
  const auto [place, is_new] = places_.try_emplace(key, reports_.size());
  if (is_new) reports_.push_back({.kind = kind, .place = fmt::format("{:x}", fmt::join(key, "-"))});
  return reports_[place->second];
}

void Findings::fill(Report& report, Description description, const Event& cause, const Event& effect) const {
  report.message = std::move(description.message);
  report.variable = std::move(description.name.path);
  report.index = description.name.index;
  for (const Event& event : {cause, effect})
    if (event.inst != nullptr) report.sites.push_back(site_of(event));
}

void Findings::discard() {
  machine.active().for_each([&](u32 lane) { discarded_.insert(global_id(event(nullptr, "", lane))); });
}

bool Findings::is_overlooked(const Event& event) const {
  return around.stage != nullptr && (!around.stage->is_real(global_id(event)) || discarded_.contains(global_id(event)));
}

Site Findings::site_of(const Event& event) const {
  Site site{.action = event.action};
  if (around.stage != nullptr) {
    around.stage->identify(global_id(event), site);
  } else {
    site.workgroup = event.workgroup;
    for (u32 axis = 0; axis < 3; ++axis) site.invocation[axis] = machine.local_id(event.lane, axis);
    site.who = fmt::format("invocation ({}) of workgroup ({})", fmt::join(site.invocation, ", "),
                           fmt::join(site.workgroup, ", "));
  }
  if (!event.inst->location) return site;
  const ir::SourceLine& line = plan.module.locations[event.inst->location];
  if (line.file) site.file = plan.module.strings[line.file];
  site.line = line.line;
  site.text = text_of(plan.module, line);
  return site;
}

std::vector<Report> Findings::take() {
  places_.clear();
  return std::exchange(reports_, {});
}

}  // namespace weft::check
