// weft rules prove, and weft rules redundant.
#include <fmt/core.h>

#include "cli/command.h"
#include "rules/checks/reports.h"
#include "runtime/cores.h"

namespace weft::cli {
namespace {

class RuleCheck : public Command {
 protected:
  void declare(Arguments& arguments) override {
    arguments.text("file", "FILE", path_, "Rules to check beside the built-in ones (default: the built-in rules)");
  }

  int run() override {
    const rules::Report report = check(path_.empty() ? std::nullopt : std::optional(rules::read_source(path_)));
    fmt::print("{}", report.text);
    return report.has_passed ? kSuccess : kFailure;
  }

  virtual rules::Report check(const std::optional<rules::Source>& file) const = 0;

 private:
  std::string path_;
};

class ProveRules : public RuleCheck {
  void declare(Arguments& arguments) override {
    RuleCheck::declare(arguments);
    arguments.number("--threads", 1, 1024, threads_, "Rules to prove at once (default: one for each core)");
  }

  rules::Report check(const std::optional<rules::Source>& file) const override {
    return rules::report_proofs(file, threads_);
  }

  u32 threads_ = runtime::usable_cores();
};

class FindRedundantRules : public RuleCheck {
  rules::Report check(const std::optional<rules::Source>& file) const override {
    return rules::report_redundancy(file);
  }
};

const Registration kRules("rules", "Check the optimiser's rewrite rules");
const Registration kProve("rules prove", "Prove each rule with Z3, and look for cycles", make_command<ProveRules>);
const Registration kRedundant("rules redundant", "List the rules whose result other rules reach anyway",
                              make_command<FindRedundantRules>);

}  // namespace
}  // namespace weft::cli
