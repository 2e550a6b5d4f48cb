// weft-prover does the work of `weft rules`, which has parsed the arguments.
#include <fmt/core.h>

#include <span>

#include "cli/main/exit_code.h"
#include "rules/checks/reports.h"

namespace weft::cli {
namespace {

/// `words` are the program, the check, the number of threads, and a file or nothing.
int check_rules(std::span<char*> words) {
  if (words.size() != 4) {
    std::fputs("weft-prover is a part of `weft rules`; run that instead\n", stderr);
    return kUsage;
  }
  const std::string check = words[1], path = words[3];
  const std::optional<rules::Source> file = path.empty() ? std::nullopt : std::optional(rules::read_source(path));
  const rules::Report report =
      check == "prove" ? rules::report_proofs(file, std::stoul(words[2])) : rules::report_redundancy(file);
  fmt::print("{}", report.text);
  return report.has_passed ? kSuccess : kFailure;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  return weft::cli::exit_code_of([&] { return weft::cli::check_rules(std::span(argv, argc)); });
}
