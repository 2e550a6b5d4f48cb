#include "rules/checks/reports.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <set>

#include "base/fail.h"
#include "rules/checks/proof.h"
#include "rules/checks/rewriting.h"
#include "rules/matcher.h"

namespace weft::rules {
namespace {

/// The built-in rules and then the file's. Those from `first` on are to be judged.
struct Subjects {
  RuleSet set;
  u32 first;

  u32 end() const { return static_cast<u32>(set.rules().size()); }
};

Subjects read_subjects(const std::optional<Source>& file) {
  std::vector<Source> sources = builtin_sources();
  if (file) sources.push_back(*file);
  std::vector<Rule> rules = read_rules(sources);
  const u32 first = file ? rule_count() : 0;
  if (first == rules.size()) fail_invalid("{}: there are no rules in this file", sources.back().name);
  return {RuleSet(std::move(rules)), first};
}

std::string heading(const Rule& rule, std::string_view finding) {
  return fmt::format("{}:{}: {}: {}\n", rule.place.file, rule.place.line, finding, rule.text);
}

std::string describe_chain(const RuleSet& set, const Chain& chain) {
  std::string text;
  for (const u32 index : chain) {
    const Rule& rule = set.rules()[index];
    text += fmt::format("    {}  [{}:{}]\n", rule.text, rule.place.file, rule.place.line);
  }
  return text;
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<Proof> prove_all(std::span<const Rule> rules, u32 threads) {
  std::vector<Proof> proofs(rules.size());
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> workers(std::clamp<size_t>(threads, 1, rules.size()));
  for (std::future<void>& worker : workers)
    worker = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < rules.size(); i = next++) proofs[i] = prove(rules[i]);
    });
  for (std::future<void>& worker : workers) worker.get();
  return proofs;
}

size_t report_cycles(const Subjects& subjects, Report& report) {
  std::set<Chain> cycles;
  for (u32 rule = subjects.first; rule < subjects.end(); ++rule) {
    const Chain cycle = subjects.set.find_cycle(rule);
    if (cycle.empty() || !cycles.insert(cycle).second) continue;
    report.text += heading(subjects.set.rules()[cycle[0]], "cycle") + "  these fire in turn without end:\n" +
                   describe_chain(subjects.set, cycle);
    report.has_passed = false;
  }
  return cycles.size();
}

std::string describe_derivation(const RuleSet& set, const Derivation& derivation) {
  const auto& [from_pattern, from_result] = derivation;
  if (from_pattern.empty() && from_result.empty()) return "  both sides are one value without any rule\n";
  if (from_pattern.empty()) return "  its result turns back into its pattern by\n" + describe_chain(set, from_result);
  const std::string text = "  its pattern reaches its result by\n" + describe_chain(set, from_pattern);
  return from_result.empty() ? text : text + "  where its result goes by\n" + describe_chain(set, from_result);
}

}  // namespace

Report report_proofs(const std::optional<Source>& file, u32 threads) {
  constexpr std::string_view kFindings[] = {"", "", "partly proven", "not proven", "wrong"};
  const Subjects subjects = read_subjects(file);
  const auto rules = std::span(subjects.set.rules()).subspan(subjects.first);
  const std::vector<Proof> proofs = prove_all(rules, threads);

  Report report;
  std::array<u32, std::size(kFindings)> counts{};
  // The worst findings come last, where they are seen.
  for (size_t verdict = 0; verdict < counts.size(); ++verdict) {
    for (size_t i = 0; i < rules.size(); ++i) {
      if (proofs[i].verdict != static_cast<Proof::Verdict>(verdict)) continue;
      ++counts[verdict];
      if (!proofs[i].detail.empty()) report.text += heading(rules[i], kFindings[verdict]) + proofs[i].detail;
      report.has_passed &= proofs[i].verdict < Proof::Verdict::Unsettled;
    }
  }
  const size_t cycles = report_cycles(subjects, report);
  report.text += fmt::format(
      "{}: {} proven at every width, {} proven over the reals, {} proven narrower and tested at full width, "
      "{} not proven, {} wrong; {}\n",
      count_of(rules.size(), "rule"), counts[0], counts[1], counts[2], counts[3], counts[4], count_of(cycles, "cycle"));
  return report;
}

Report report_redundancy(const std::optional<Source>& file) {
  const Subjects subjects = read_subjects(file);
  Report report;
  u32 redundant = 0, idle = 0;
  for (u32 index = subjects.first; index < subjects.end(); ++index) {
    const Rule& rule = subjects.set.rules()[index];
    auto derivation = file ? subjects.set.derive(index, subjects.first) : std::nullopt;
    if (!derivation) derivation = subjects.set.derive(index, subjects.end());
    if (derivation) {
      report.text += heading(rule, "redundant") + describe_derivation(subjects.set, *derivation);
      ++redundant;
    } else if (!subjects.set.fires(index)) {
      report.text += heading(rule, "note: never fires") + "  other rules always come first, or its conditions fail\n";
      ++idle;
    }
  }
  report.text += fmt::format("{}: {} redundant, {} never firing\n", count_of(subjects.end() - subjects.first, "rule"),
                             redundant, idle);
  report.has_passed = redundant == 0;
  return report;
}

}  // namespace weft::rules
