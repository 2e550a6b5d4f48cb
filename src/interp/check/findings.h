// Gathers one dispatch's faults, by place.
#pragma once

#include <map>

#include "check/marks.h"
#include "check/names.h"
#include "check/report.h"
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
  Findings(const MarkedModule& checked, const interp::Plan& planned, interp::Machine& running)
      : marked(checked), plan(planned), machine(running) {}

  /// An event in the workgroup that is running.
  Event event(const ir::Inst* inst, const char* action, u32 lane) const {
    return {inst, action, lane, machine.group()};
  }

  /// Counts a fault, and calls `describe` if its place is new. The place is the cause's, or for a race both events'.
  template <class Describe>
  void add(Kind kind, ir::VariableId variable, const Event& cause, const Event& effect, Describe describe) {
    Report& report = report_for(kind, variable, cause, effect);
    if (report.count++ == 0) fill(report, describe(), cause, effect);
  }

  /// In the order in which they were found.
  std::vector<Report> take();

  const MarkedModule& marked;
  const interp::Plan& plan;
  interp::Machine& machine;

 private:
  u64 place_of(const Event& event) const;
  Report& report_for(Kind kind, ir::VariableId variable, const Event& cause, const Event& effect);
  void fill(Report& report, Description description, const Event& cause, const Event& effect) const;
  Site site_of(const Event& event) const;

  std::map<std::array<u64, 4>, size_t> places_;
  std::vector<Report> reports_;
};

}  // namespace weft::check
