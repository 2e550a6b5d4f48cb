// weft rules prove, and weft rules redundant. They hand over to weft-prover, so that no other command has to load Z3.
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/fail.h"
#include "cli/command.h"
#include "runtime/threads/cores.h"

namespace weft::cli {
namespace {

class RuleCheck : public Command {
 protected:
  void declare(Arguments& arguments) override {
    arguments.text("file", "FILE", path_, "Rules to check beside the built-in ones (default: the built-in rules)");
  }

  [[noreturn]] void become_prover(const char* check, u32 threads) const {
    const std::string prover = std::filesystem::canonical("/proc/self/exe").replace_filename("weft-prover");
    execl(prover.c_str(), prover.c_str(), check, std::to_string(threads).c_str(), path_.c_str(), nullptr);
    fail_invalid("cannot run {}: {}", prover, std::strerror(errno));
  }

 private:
  std::string path_;
};

class ProveRules : public RuleCheck {
  void declare(Arguments& arguments) override {
    RuleCheck::declare(arguments);
    arguments.number("--threads", 1, 1024, threads_, "Rules to prove at once (default: one for each core)");
  }

  int run() override { become_prover("prove", threads_); }

  u32 threads_ = runtime::usable_cores();
};

class FindRedundantRules : public RuleCheck {
  int run() override { become_prover("redundant", 1); }
};

const Registration kRules("rules", "Check the optimiser's rewrite rules");
const Registration kProve("rules prove", "Prove each rule with Z3, and look for cycles", make_command<ProveRules>);
const Registration kRedundant("rules redundant", "List the rules whose result other rules reach anyway",
                              make_command<FindRedundantRules>);

}  // namespace
}  // namespace weft::cli
