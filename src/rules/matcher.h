// Applies the rules in *.rules to each ALU op as a Builder makes it.
//
//   rules::Matcher matcher({.set = rules::Set::Late});
//   builder.peephole = &matcher;
#pragma once

#include "ir/builder.h"
#include "rules/facts.h"

namespace weft::rules {

enum class Set : u8 {
  Main,  ///< Simplifies, and keeps address arithmetic easy to analyse.
  Late,  ///< Also shapes code for AVX2.
};

struct RuleTable;
extern const RuleTable kBuiltinRules;

u32 rule_count(const RuleTable& table = kBuiltinRules);
std::string_view rule_text(u32 rule, const RuleTable& table = kBuiltinRules);

struct Options {
  Set set = Set::Main;
  bool is_for_gpu = false;  ///< Leaves out the rules that rely on a result that SPIR-V leaves undefined.
  Dimensions dimensions;
  std::span<u64> hits;  ///< Empty, or a counter for each rule.
  const RuleTable* table = &kBuiltinRules;
};

/// Serves one builder. It never makes an op that is in the function's lowered set.
class Matcher : public ir::Peephole {
 public:
  /// The most rewrites that one op can set off. This is why rewriting always ends.
  static constexpr u32 kFuel = 128;

  explicit Matcher(const Options& options = {}) : options_(options), facts_(options.dimensions, options.is_for_gpu) {}

  ir::Value simplify(ir::Builder& builder, const ir::Inst& inst) override;

  /// Says that `count` more operands will name `value`. A pass calls it with each old value's count as it
  /// maps that value. A rule's `once` holds only of a value whose total is 1.
  void add_uses(ir::Value value, u32 count) { uses_.grow_to(value) += count; }
  FactFinder& facts() { return facts_; }
  u32 rewrite_count() const { return rewrite_count_; }

 protected:
  /// Asked last, of a rule that is about to fire.
  virtual bool allows(u32 /*rule*/) { return true; }

 private:
  class Attempt;

  u16 state_of(const ir::Inst& inst) const;
  void classify_new_values(const ir::Function& function);

  Options options_;
  FactFinder facts_;
  Table<ir::Value, u16> shapes_;
  Table<ir::Value, u32> uses_;
  u32 depth_ = 0;
  u32 fuel_ = kFuel;
  u32 rewrite_count_ = 0;
};

}  // namespace weft::rules
