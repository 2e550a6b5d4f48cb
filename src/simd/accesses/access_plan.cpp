// Access planning, in the manner of LLVM's VPlan: decide first, in a form that can be printed, and emit afterwards.
// From the outside in, an access asks whether its offsets follow the pattern that they probably do, whether it is in
// bounds, and whether all lanes are on. Each yes leads to wider and cheaper instructions.
//
//   a[id]                                 unmasked
//   a[id], with robust access             if in bounds: unmasked; else (cold) piecewise
//   a[min(id, n)]                         if steps are 0 4 8 12 16 20 24 28: unmasked; else unmasked
//   v[id].xyzw, under a divergent `if`    if all active: unmasked; else redirect
#include "simd/accesses/access_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "simd/queries.h"

namespace weft::simd {

using namespace ir;

class GroupPlanner {
 public:
  GroupPlanner(AccessPlanner& planner, const AccessGroup& group, bool is_all_on)
      : planner_(planner),
        shapes_(planner.shapes_),
        group_(group),
        first_(planner.function_[group.members[0]]),
        access_(first_.as<Access>()),
        is_load_(first_.op == Op::LoadAt),
        is_all_on_(is_all_on),
        has_bounds_test_(std::ranges::any_of(group.members, [&](Value member) {
          return !planner.function_.is_constant(planner.function_[member].mask(), 1);
        })) {}

  AccessPlan run() {
    if (std::ranges::all_of(first_.args,
                            [&](Value arg) { return shapes_.scalar_level(shapes_[arg]) != Level::Lane; })) {
      plan_scalar();
    } else if (shapes_[first_.base()].level == Level::Lane) {
      plan_varying_pointers();
    } else if (shapes_[first_.offset()].level == Level::Lane) {
      plan_varying_offsets();
    } else {
      plan_patterned_offsets();
    }
    assert(is_complete());
    return plan_;
  }

 private:
  // A prediction is often wrong in a shader's few accesses, as in a butterfly, and seldom in a stencil's many.
  static constexpr u32 kFewInRegion = 4, kFewInFunction = 16;

  bool is_complete() const { return plan_.count != 0 && plan_.attempts().back().checks == 0; }

  // Drops the checks that are known to pass, and an attempt that can never be reached.
  void attempt(u8 checks, AccessMethod method, bool is_nearly_sure = false) {
    if (is_complete()) return;
    if (!has_bounds_test_ || method == AccessMethod::Piecewise) checks &= ~kInBounds;
    if (is_all_on_) checks &= ~kAllActive;
    plan_.storage.at(plan_.count++) = {checks, method, is_nearly_sure};
  }
  void finish_with(AccessMethod method) { attempt(0, method); }
  void when_in_bounds(AccessMethod method) {
    attempt(kInBounds, method, true);
    finish_with(AccessMethod::Piecewise);
  }

  void plan_scalar() {
    const bool is_per_vector = !shapes_[first_.base()].is_uniform() || !shapes_[first_.offset()].is_uniform();
    const bool can_borrow = is_load_ && is_per_vector && !is_all_on_ && !has_bounds_test_ && access_.is_coherent == 0;
    finish_with(can_borrow ? AccessMethod::Broadcast : AccessMethod::Scalar);
  }

  void plan_varying_pointers() {
    attempt(is_load_ ? kInBounds : kInBounds | kAllActive, AccessMethod::LaneByLane, is_load_ || is_all_on_);
    finish_with(AccessMethod::Waterfall);
  }

  void plan_varying_offsets() {
    if (const std::optional<Prediction> prediction = planner_.useful_prediction(group_)) {
      const bool is_nearly_sure =
          planner_.speculated_in_[first_.region] > kFewInRegion || planner_.speculated_count_ > kFewInFunction;
      const bool is_run = group_.bytes == 4 && planner_.speculation_.stride(*prediction) == 4;
      plan_.predicted_steps = planner_.speculation_.steps(*prediction);
      if (is_run && !is_all_on_ && !is_load_ && is_scratch(access_.space)) {
        attempt(kAsPredicted | kInBounds, AccessMethod::Blend, is_nearly_sure);
      } else if (is_run && !is_all_on_ && planner_.target_.masks_words) {
        attempt(kAsPredicted | kInBounds, AccessMethod::MaskedRun, is_nearly_sure);
      } else {
        attempt(kAsPredicted | kInBounds | kAllActive, AccessMethod::Unmasked, is_nearly_sure);
      }
      if (is_nearly_sure && is_one_masked_load()) finish_with(AccessMethod::Piecewise);
    }
    when_in_bounds(at_any_offsets());
  }

  // Offsets that differ by constants.
  void plan_patterned_offsets() {
    const Shape& shape = shapes_[first_.offset()];
    const bool is_run = group_.bytes == 4 && shapes_.stride(shape) == 4;
    const bool can_touch_idle_lanes = shape.level == Level::Gang && is_within_slack(shape);
    if (is_all_on_ || (can_touch_idle_lanes && is_load_)) return when_in_bounds(AccessMethod::Unmasked);
    if (can_touch_idle_lanes && is_run) return when_in_bounds(AccessMethod::Blend);
    if (is_one_masked_load()) return when_in_bounds(is_run ? AccessMethod::Piecewise : at_any_offsets());
    attempt(kInBounds | kAllActive, AccessMethod::Unmasked);
    finish_with(is_load_ && !has_bounds_test_ ? at_any_offsets() : AccessMethod::Piecewise);
  }

  // If any of a variable can be read, so can its start; and scratch memory has slack before it.
  AccessMethod at_any_offsets() const {
    if (is_all_on_) return AccessMethod::Unmasked;
    const bool has_harmless_memory =
        is_load_ ? access_.object && shapes_[first_.base()].is_uniform() : is_scratch(access_.space);
    return has_harmless_memory ? AccessMethod::Redirect : AccessMethod::Piecewise;
  }

  bool is_one_masked_load() const {
    return is_load_ && group_.bytes == 4 && group_.has_one_bounds_test && planner_.target_.masks_words;
  }

  // One active lane is in bounds, so the others, on or off, are at worst in the slack.
  bool is_within_slack(const Shape& offset) const {
    const auto [least, most] = shapes_.extremes(offset);
    return is_scratch(access_.space) && i64{most} - least + kMaxGroupBytes <= planner_.target_.slack;
  }

  AccessPlanner& planner_;
  const Shapes& shapes_;
  const AccessGroup& group_;
  const Inst& first_;
  Access access_;
  bool is_load_;
  bool is_all_on_;
  bool has_bounds_test_;
  AccessPlan plan_;
};

AccessPlanner::AccessPlanner(const Function& function, const Shapes& shapes, const Target& target)
    : function_(function),
      shapes_(shapes),
      target_(target),
      speculation_(function, shapes),
      groups_(function, shapes, speculation_),
      speculated_in_(function.region_count()) {
  for (const AccessGroup& group : groups_.all()) {
    if (!useful_prediction(group)) continue;
    ++speculated_in_[function[group.members[0]].region];
    ++speculated_count_;
  }
}

// A bold prediction is worth its test only if it turns a gather into one load or store.
std::optional<Prediction> AccessPlanner::useful_prediction(const AccessGroup& group) {
  const Inst& first = function_[group.members[0]];
  if (shapes_[first.base()].level == Level::Lane || shapes_[first.offset()].level != Level::Lane) return std::nullopt;
  const std::optional<Prediction> prediction = speculation_.of(first.offset());
  if (!prediction || prediction->assumption == Assumption::Interior) return prediction;
  const std::optional<i32> stride = speculation_.stride(*prediction);
  const bool is_one_access = stride == static_cast<i32>(group.bytes) || (stride == 0 && first.op == Op::LoadAt);
  return is_one_access ? prediction : std::nullopt;
}

AccessPlan AccessPlanner::plan(const AccessGroup& group, bool is_all_on) {
  return GroupPlanner(*this, group, is_all_on).run();
}

std::string to_text(const AccessPlan& plan, u32 lanes) {
  constexpr std::string_view kMethodNames[] = {"scalar",   "broadcast",    "unmasked",  "masked run", "blend",
                                               "redirect", "lane by lane", "piecewise", "waterfall"};
  std::string text;
  for (const AccessAttempt& attempt : plan.attempts()) {
    std::vector<std::string> checks;
    if ((attempt.checks & kAsPredicted) != 0)
      checks.push_back(fmt::format("steps are {}", fmt::join(std::span(plan.predicted_steps).first(lanes), " ")));
    if ((attempt.checks & kInBounds) != 0) checks.emplace_back("in bounds");
    if ((attempt.checks & kAllActive) != 0) checks.emplace_back("all active");
    const std::string_view method = kMethodNames[static_cast<u32>(attempt.method)];
    text += checks.empty() ? std::string(method)
                           : fmt::format("if {}: {}; else {}", fmt::join(checks, " and "), method,
                                         attempt.is_nearly_sure ? "(cold) " : "");
  }
  return text;
}

}  // namespace weft::simd
