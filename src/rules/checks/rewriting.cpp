#include "rules/checks/rewriting.h"

#include <algorithm>

#include "rules/language/instance.h"
#include "rules/matcher.h"

namespace weft::rules {
namespace {

constexpr u32 kDraws = 20'000;
constexpr u32 kInstancesToDerive = 200;
constexpr u32 kInstancesToCycle = 12;

// Facts that are as weak as the instance's, so that other rules get no more help than this one asks for.
void narrow(Facts& facts, Fact fact, ir::Type type, u64 bits) {
  switch (fact) {
    case Fact::MaybeOnes: facts.maybe_ones = bits; break;
    case Fact::KnownOnes: facts.known_ones = bits; break;
    case Fact::Umin: facts.umin = bits; break;
    case Fact::Umax: facts.umax = bits; break;
    case Fact::Imin: facts.imin = ir::sign_extend(type, bits); break;
    case Fact::Imax: facts.imax = ir::sign_extend(type, bits); break;
    default: facts.traits |= bits != 0 ? trait_of(fact) : 0;
  }
}

Chain repeating_end(const Chain& chain) {
  const size_t half = chain.size() / 2;
  size_t period = 1;
  while (period < half && !std::equal(chain.end() - half, chain.end(), chain.end() - half - period)) ++period;
  Chain cycle(chain.end() - period, chain.end());
  std::rotate(cycle.begin(), std::max_element(cycle.begin(), cycle.end()), cycle.end());
  return cycle;
}

}  // namespace

/// A function whose params are the variables of one instance.
class RuleSet::Trial : public Matcher {
 public:
  Trial(const Options& options, const Rule& rule, const Instance& instance)
      : Matcher(options), rule_(rule), instance_(instance), builder_(node_types()) {
    builder_.peephole = this;
    builder_.float_flags = rule.liberties;
  }

  ir::Value build_pattern() { return build(rule_.root); }
  ir::Value build_result() { return build(rule_.result); }

  Chain fired;
  u32 left_out = ~0U, helpers = ~0U;
  bool has_other_users = true;  ///< Of each value but those that the rule says are used once.

 private:
  std::vector<ir::Type> node_types() const {
    std::vector<ir::Type> types;
    for (u32 i = 0; i < rule_.root; ++i) types.push_back(rule_.type(instance_.typing, i));
    return types;
  }

  bool allows(u32 rule) override {
    if (rule == left_out || rule >= helpers) return false;
    fired.push_back(rule);
    return true;
  }

  ir::Value build(u32 index) {
    ir::Value& value = values_[index];
    if (value) return value;
    const Node& node = rule_.nodes[index];
    const ir::Type type = rule_.type(instance_.typing, index);
    if (node.is(kIsConstant)) return value = builder_.constant(type, instance_.bits[index]);
    std::array<ir::Value, 4> args;
    for (u32 i = 0; i < node.arity(); ++i) args[i] = build(node.args[i]);
    value = node.kind == Kind::Variable ? builder_.function().params()[index]
                                        : builder_.alu(node.op(), type, {args.data(), node.arity()});
    add_uses(value, has_other_users && index < rule_.root && !node.is(kIsUsedOnce) ? 2 : 1);
    assume_facts(index, type);
    return value;
  }

  void assume_facts(u32 subject, ir::Type type) {
    for (u32 i = rule_.root + 1; i < rule_.nodes.size(); ++i) {
      const Node& node = rule_.nodes[i];
      if (node.kind != Kind::Fact || node.operand() != subject) continue;
      Facts known = facts().of(builder_.function(), values_[subject]);
      narrow(known, node.fact(), type, instance_.bits[i]);
      facts().assume(values_[subject], known.tightened(type));
    }
  }

  const Rule& rule_;
  const Instance& instance_;
  ir::Builder builder_;
  std::array<ir::Value, kMaxNodes> values_;
};

/// Tries instances at each typing, in each set and for each target that the rule is in.
template <class Predicate>
bool RuleSet::any_trial(u32 index, u32 instances, Predicate predicate) const {
  const Rule& rule = rules_[index];
  const RuleTable table = compiled_.table();
  const bool has_choices = std::any_of(rule.nodes.begin(), rule.nodes.end(), [](const Node& node) {
    return node.kind == Kind::Fact || (node.kind == Kind::Variable && node.is(kIsConstant));
  });
  std::vector<Options> settings;
  if ((rule.scope & kInMain) != 0) settings.push_back({.set = Set::Main, .table = &table});
  if ((rule.scope & kInMain) != 0 && (rule.scope & kOnGpus) != 0)
    settings.push_back({.is_for_gpu = true, .table = &table});
  if ((rule.scope & kInLate) != 0) settings.push_back({.set = Set::Late, .table = &table});

  for (const Typing typing : rule.typings) {
    InstanceSource source(rule, typing, kDraws);
    for (u32 count = has_choices ? instances : 1; count != 0; --count) {
      const Instance* instance = source.next();
      if (instance == nullptr) break;
      for (const Options& options : settings) {
        Trial trial(options, rule, *instance);
        if (predicate(trial)) return true;
      }
    }
  }
  return false;
}

std::optional<Derivation> RuleSet::derive(u32 rule, u32 helpers) const {
  std::optional<Derivation> shown;
  bool is_shown_typical = false;
  const bool is_needed = any_trial(rule, kInstancesToDerive, [&](Trial& trial) {
    trial.left_out = rule;
    trial.helpers = helpers;
    const ir::Value reached = trial.build_pattern();
    Chain from_pattern = std::exchange(trial.fired, {});
    if (trial.build_result() != reached) return true;
    // A constant such as 0 may give a short cut, or set off more rules.
    if (!shown || (!is_shown_typical && trial.fired.empty())) shown = {std::move(from_pattern), trial.fired};
    is_shown_typical |= trial.fired.empty();
    return false;
  });
  return is_needed ? std::nullopt : shown;
}

Chain RuleSet::find_cycle(u32 rule) const {
  Chain cycle;
  any_trial(rule, kInstancesToCycle, [&](Trial& trial) {
    trial.has_other_users = false;
    trial.build_pattern();
    if (trial.fired.size() >= Matcher::kFuel) cycle = repeating_end(trial.fired);
    return !cycle.empty();
  });
  return cycle;
}

bool RuleSet::fires(u32 rule) const {
  return any_trial(rule, kInstancesToDerive, [&](Trial& trial) {
    trial.build_pattern();
    return std::find(trial.fired.begin(), trial.fired.end(), rule) != trial.fired.end();
  });
}

}  // namespace weft::rules
