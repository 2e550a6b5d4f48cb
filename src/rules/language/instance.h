// Rules run on numbers, by the interpreter's meaning of each op.
#pragma once

#include "rules/language/rule.h"

namespace weft::rules {

/// A rule at one typing, with bits for each of its nodes.
struct Instance {
  Typing typing = 0;
  std::array<u64, kMaxNodes> bits{};
};

/// Fills in every node but the variables and facts. An op that has no meaning here gives a hash of its operands.
void evaluate_nodes(const Rule& rule, Instance& instance);
/// Whether the two sides agree, or a liberty excuses them. Says nothing of real-number algebra.
bool holds(const Rule& rule, const Instance& instance);

/// Seeded random values, most of them near an edge.
class Dice {
 public:
  explicit Dice(u64 seed) : state_(seed) {}
  u64 next();
  u64 below(u64 limit) { return next() % limit; }
  u64 value(ir::Type type);

 private:
  u64 integer(u32 width);
  u64 real(ir::Type type);

  u64 state_;
};

/// Draws instances that meet a rule's conditions.
class InstanceSource {
 public:
  /// Gives up after `tries` draws in all.
  InstanceSource(const Rule& rule, Typing typing, u32 tries, u64 seed = 0)
      : rule_(rule), dice_(typing + seed), tries_(tries), last_{typing} {}

  /// Null when the tries have run out. Lasts until the next call.
  const Instance* next();

 private:
  bool draw();
  u64 draw_variable(u32 node);
  u64 draw_fact(const Node& fact);

  const Rule& rule_;
  Dice dice_;
  u32 tries_;
  Instance last_;
};

/// Whether some instance has a pattern that SPIR-V defines and a result that it does not. This samples;
/// the prover checks each `false`.
bool relies_on_cpu_results(const Rule& rule);

}  // namespace weft::rules
