#include "simd/versioning.h"

#include <algorithm>

#include "simd/queries.h"

namespace weft::simd {

using namespace ir;

constexpr u32 kSmallFunction = 256, kLargeFunction = 2048;  // in instructions

Versioning::Versioning(const Function& function, const Shapes& shapes)
    : function_(function),
      shapes_(shapes),
      jump_depths_(find_jump_depths(function)),
      accesses_before_(function.size()),
      budget_(std::min(function.size(), kLargeFunction) + function.size() / 2 + kSmallFunction) {
  u32 count = 0;
  for (const Value value : function.values()) {
    accesses_before_[value] = count;
    count += is_access(function[value].op) && !shapes[function[value].args[1]].is_uniform();
  }
}

bool Versioning::spend(Value first, Value last) {
  const u32 size = last.index - first.index;
  if (accesses_between(first, last) == 0 || size > budget_) return false;
  budget_ -= size;
  return true;
}

std::optional<Versioning::Version> Versioning::version_of_if(Value branch) {
  const Inst& inst = function_[branch];
  // An equality picks out one lane, or all but one.
  const Op test = function_[inst.args[0]].op;
  if (!shapes_[inst.args[0]].is_index || test == Op::Ieq || test == Op::Ine) return std::nullopt;
  const auto version = [&](bool arm, bool covers_rest, Value first, Value last) -> std::optional<Version> {
    if (!spend(first, last)) return std::nullopt;
    return Version{arm, covers_rest, tests_for_edge(inst.args[0]) && !has_loop(first, last)};
  };
  for (const bool arm : {true, false}) {
    const Region own = arm ? inst.body() : inst.else_body(), other = arm ? inst.else_body() : inst.body();
    const Inst& others_end = function_[function_[other].last];
    if (!escapes(own) && is_jump(others_end.op) && others_end.target() != branch)
      return version(arm, true, branch, function_[inst.region].last);
  }
  const bool arm = accesses_in(inst.body()) >= accesses_in(inst.else_body());
  const RegionInfo& own = function_[arm ? inst.body() : inst.else_body()];
  return version(arm, false, own.first, own.last);
}

// Each comparison in it must be of values that follow a known pattern.
bool Versioning::tests_for_edge(Value condition, u32 depth) const {
  constexpr u32 kMaxDepth = 6;
  const Inst& inst = function_[condition];
  if (shapes_[condition].is_scalar()) return true;
  if (inst.args.empty() || depth == kMaxDepth) return false;
  return std::ranges::all_of(inst.args, [&](Value arg) {
    return function_.type(arg) == Type::Bool ? tests_for_edge(arg, depth + 1) : shapes_[arg].level != Level::Lane;
  });
}

bool Versioning::has_loop(Value first, Value last) const {
  for (const Value value : ValueRange{first, last.index - first.index})
    if (function_[value].op == Op::Loop) return true;
  return false;
}

bool Versioning::copies_loop(Value loop) {
  const Region body = function_[loop].body();
  if (shapes_.flow(loop).parks_repeats) return false;
  for (const Value value : function_.instructions(body))
    if (has(function_[value].op, kConstruct) && shapes_.flow(value).loses_lanes)
      return function_[value].op == Op::If && shapes_[function_[value].args[0]].is_index &&
             spend(loop, function_[body].last);
  return false;
}

bool Versioning::is_before_effects(Value value) const {
  for (u32 i = function_[function_[value].region].first.index; i < value.index; ++i) {
    const Op op = function_[Value(i)].op;
    if (has(op, kEffect) && !has(op, kTerminator)) return false;
  }
  return true;
}

bool Versioning::is_cheap(Region arm) const {
  constexpr u32 kMaxCheapOps = 6;
  u32 count = 0;
  for (const Value value : function_.instructions(arm)) {
    const Op op = function_[value].op;
    if (has(op, kTerminator)) return true;
    if (!has(op, kPure) || op == Op::Fdiv || op == Op::Fsqrt || ++count > kMaxCheapOps) break;
  }
  return false;
}

}  // namespace weft::simd
