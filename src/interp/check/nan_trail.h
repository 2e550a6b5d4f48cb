// Follows each NaN from the instruction that first gave it, so that one which reaches a colour has a line to blame.
#pragma once

#include <unordered_map>

#include "check/findings.h"

namespace weft::check {

/// For a fragment kernel.
class NanTrail {
 public:
  explicit NanTrail(Findings& findings) : findings_(findings), machine_(findings.machine) {}

  void before(const interp::Action& action);

 private:
  const ir::Inst*& origin(interp::Row row, u32 lane) {
    return origins_[size_t{row.index} * findings_.plan.invocations + lane];
  }
  void look_back_at(const interp::Action& action);
  void follow_result(const interp::Action& action, interp::Row result, ir::Type type);
  const ir::Inst* inherited(const interp::Action& action, u32 lane);
  void check_output(const interp::Action& store);

  Findings& findings_;
  interp::Machine& machine_;
  const interp::Action* last_ = nullptr;  // whose results the machine has computed since
  std::vector<const ir::Inst*> origins_;  // of each entry that holds a NaN; empty until there is one
  std::unordered_map<const std::byte*, const ir::Inst*> stored_;
  std::unordered_map<const ir::Inst*, Site> sites_;
};

}  // namespace weft::check
