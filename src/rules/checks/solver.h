// Asks Z3 whether a rule can be wrong at one typing.
#pragma once

#include <memory>

#include "rules/language/rule.h"

namespace z3 {
class context;
}

namespace weft::rules {

struct Question {
  Typing typing;
  u32 budget;      ///< In Z3's count of steps, which is the same on every machine.
  u32 shrink = 1;  ///< Divides every width.
};

struct Answer {
  enum class Kind : u8 { Holds, Fails, FailsOnGpus, Unknown };

  Kind kind = Kind::Unknown;
  std::vector<std::string> values;  ///< Where it fails: each node's, as text.
  u32 steps = 0;                    ///< Where it holds: how much of the budget that took.
};

class Solver {
 public:
  explicit Solver(const Rule& rule);
  ~Solver();

  Answer check(const Question& question);
  /// Whether the solver finds values that meet the conditions: if not, a proof says nothing.
  bool can_apply(const Question& question);

 private:
  const Rule& rule_;
  u32 steps_ = 0;
  std::unique_ptr<z3::context> context_;  // one for each rule, so that no answer depends on another rule
};

std::string describe_bits(ir::Type type, u64 bits);

}  // namespace weft::rules
