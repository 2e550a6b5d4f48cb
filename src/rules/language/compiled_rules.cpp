#include "rules/language/compiled_rules.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "rules/language/automaton.h"

namespace weft::rules {
namespace {

void commute(auto& node) { std::reverse(node.args.begin(), node.args.begin() + 2); }

constexpr u32 kMaxSwappableOps = 8;

// The builder puts a constant last, so an op with one has only one order.
bool can_swap(const Rule& rule, const Node& node) {
  if (node.kind != Kind::Op || !ir::has(node.op(), ir::kCommutative) || node.left() == node.right()) return false;
  return node.arity() > 2 || !(rule.nodes[node.left()].is(kIsConstant) || rule.nodes[node.right()].is(kIsConstant));
}

std::vector<Pattern> orders_of(const Rule& rule) {
  std::vector<Pattern> orders{{rule.nodes.begin(), rule.nodes.begin() + rule.root + 1}};
  for (u32 i = 0; i <= rule.root; ++i) {
    const Node& node = rule.nodes[i];
    if (can_swap(rule, node)) {
      if (orders.size() == 1U << kMaxSwappableOps)
        rule.place.fail(1, fmt::format("a pattern may have at most {} commutative ops", kMaxSwappableOps));
      for (size_t k = 0, count = orders.size(); k < count; ++k) {
        Pattern swapped = orders[k];
        commute(swapped[i]);
        orders.push_back(std::move(swapped));
      }
    } else if (node.kind == Kind::Op && ir::has(node.op(), ir::kCommutative) &&
               rule.nodes[node.left()].is(kIsConstant)) {
      for (Pattern& order : orders) commute(order[i]);
    }
  }
  return orders;
}

// Breadth first, so that most repeated variables are compared early.
std::vector<Step> steps_of(const Pattern& pattern) {
  std::vector<Step> steps;
  std::vector<u8> found{static_cast<u8>(pattern.size() - 1)};
  for (size_t at = 0; at < found.size(); ++at) {
    const u8 parent = found[at];
    for (u32 i = 0; i < pattern[parent].arity(); ++i) {
      const u8 node = pattern[parent].args[i];
      const bool is_repeat = std::find(found.begin(), found.end(), node) != found.end();
      const u8 test = is_repeat ? Step::kIsSame : pattern[node].is(kIsUsedOnce) ? Step::kIsUsedOnce : 0;
      steps.push_back({parent, static_cast<u8>(i), node, test});
      if (!is_repeat) found.push_back(node);
    }
  }
  return steps;
}

// Equal for two orders that differ only in the names of variables.
std::vector<u64> outline_of(const Pattern& pattern, const std::vector<Step>& steps) {
  std::vector<u64> outline;
  for (const Step& step : steps) {
    const Node& node = pattern[step.node];
    const auto first = std::find_if(steps.begin(), steps.end(), [&](const Step& it) { return it.node == step.node; });
    outline.insert(outline.end(), {static_cast<u64>(first - steps.begin()), static_cast<u64>(node.kind), node.code,
                                   node.type, node.flags, node.is_literal() ? node.literal : 0});
  }
  return outline;
}

// Of the rules that apply, the one that makes the fewest ops wins, then the largest pattern, then the first.
std::vector<u32> by_priority(std::span<const Rule> rules) {
  std::vector<std::tuple<long, long, u32>> ranks;
  for (const Rule& rule : rules) {
    const auto is_op = [](const Node& node) { return node.kind == Kind::Op && !node.is(kIsConstant); };
    const auto root = rule.nodes.begin() + rule.root;
    ranks.emplace_back(std::count_if(root + 1, rule.nodes.end(), is_op),
                       -std::count_if(rule.nodes.begin(), root, is_op), ranks.size());
  }
  std::sort(ranks.begin(), ranks.end());
  std::vector<u32> order(ranks.size());
  std::transform(ranks.begin(), ranks.end(), order.begin(), [](const auto& rank) { return std::get<2>(rank); });
  return order;
}

u8 root_liberties_of(const Rule& rule) {
  const bool is_always_float = std::all_of(rule.typings.begin(), rule.typings.end(), [&](Typing typing) {
    return ir::is_float(rule.type(typing, rule.root)) || ir::is_float(rule.source_type(typing, rule.nodes[rule.root]));
  });
  return is_always_float ? static_cast<u8>(rule.liberties) : 0;
}

template <class T>
u32 share_run(std::vector<T>& pool, const std::vector<T>& run) {
  const auto at = static_cast<u32>(std::search(pool.begin(), pool.end(), run.begin(), run.end()) - pool.begin());
  if (at == pool.size()) pool.insert(pool.end(), run.begin(), run.end());
  return at;
}

void add_row(CompiledRules& out, const Rule& rule) {
  out.rules.push_back({.first_node = static_cast<u32>(out.nodes.size()),
                       .first_typing = share_run(out.typings, rule.typings),
                       .text_begin = static_cast<u32>(out.text.size()),
                       .text_end = static_cast<u32>(out.text.size() + rule.text.size()),
                       .typing_count = static_cast<u16>(rule.typings.size()),
                       .root = static_cast<u8>(rule.root),
                       .conditions_end = static_cast<u8>(rule.conditions_end),
                       .result = static_cast<u8>(rule.result),
                       .node_count = static_cast<u8>(rule.nodes.size()),
                       .liberties = static_cast<u8>(rule.liberties)});
  out.nodes.insert(out.nodes.end(), rule.nodes.begin(), rule.nodes.end());
  out.text += rule.text;
}

}  // namespace

CompiledRules::CompiledRules(std::span<const Rule> all) {
  for (const Rule& rule : all) add_row(*this, rule);
  std::vector<Pattern> patterns;
  for (const u32 index : by_priority(all)) {
    const Rule& rule = all[index];
    const bool has_conditions = rule.conditions_end != rule.root + 1;
    std::set<std::vector<u64>> outlines;
    for (Pattern& pattern : orders_of(rule)) {
      const std::vector<Step> own = steps_of(pattern);
      if (!outlines.insert(outline_of(pattern, own)).second && !has_conditions) continue;
      candidates.push_back({.rule = fit<u16>(index),
                            .first_step = fit<u16>(share_run(steps, own)),
                            .step_count = fit<u8>(own.size()),
                            .scope = rule.scope,
                            .root_liberties = root_liberties_of(rule)});
      patterns.push_back(std::move(pattern));
    }
  }
  build_automaton(patterns, *this);
}

RuleTable CompiledRules::table() const {
  return {rules,  nodes, typings,     text,    steps,    candidates,  candidate_lists,
          states, ops,   transitions, filters, literals, filter_count};
}

}  // namespace weft::rules
