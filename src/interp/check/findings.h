// Gathers one dispatch's faults, by place.
#pragma once

#include <map>
#include <set>

#include "check/marks.h"
#include "check/names.h"
#include "check/surroundings.h"
#include "interp/machine.h"

namespace weft::check {

struct Event {
  const ir::Inst* inst = nullptr;
  const char* action = "";
  u32 lane = 0;
  std::array<u32, 3> workgroup{};
};

struct Description {
  std::string message;
  Name name;
};

/// What each part of the checker works with.
class Findings {
 public:
  Findings(const MarkedModule& checked, const interp::Plan& planned, interp::Machine& running,
           const Surroundings& given)
      : marked(checked), plan(planned), machine(running), around(given) {}

  /// An event in the workgroup that is running.
  Event event(const ir::Inst* inst, const char* action, u32 lane) const {
    return {inst, action, lane, machine.group()};
  }

  /// Counts a fault, and calls `describe` if its place is new. The place is the cause's, or for a race both events'.
  template <class Describe>
  void add(Kind kind, ir::VariableId variable, const Event& cause, const Event& effect, Describe describe) {
    if (is_overlooked(effect.inst != nullptr ? effect : cause) || (kind == Kind::DataRace && is_overlooked(cause)))
      return;
    Report& report = report_for(kind, variable, cause, effect);
    if (report.count++ == 0) fill(report, describe(), cause, effect);
  }

  /// The active invocations are helpers from now on.
  void discard();
  Site site_of(const Event& event) const;

  /// In the order in which they were found.
  std::vector<Report> take();

  const MarkedModule& marked;
  const interp::Plan& plan;
  interp::Machine& machine;
  const Surroundings& around;

 private:
  u32 global_id(const Event& event) const { return event.workgroup[0] * plan.invocations + event.lane; }
  bool is_overlooked(const Event& event) const;
  u64 place_of(const Event& event) const;
  Report& report_for(Kind kind, ir::VariableId variable, const Event& cause, const Event& effect);
  void fill(Report& report, Description description, const Event& cause, const Event& effect) const;

  std::set<u32> discarded_;
  std::map<std::array<u64, 4>, size_t> places_;
  std::vector<Report> reports_;
};

}  // namespace weft::check
