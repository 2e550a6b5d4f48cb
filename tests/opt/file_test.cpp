// Runs the passes that each case in *.ir names, and expects every function afterwards, or "// unchanged".
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>

#include "ir/text/text.h"
#include "named_passes.h"
#include "support/expected.h"

namespace weft::opt {
namespace {

std::string print_functions(const ir::Module& module) {
  std::string text;
  for (const ir::FunctionId id : module.functions.ids()) text += print(module, id);
  return text;
}

std::string result_of(const test::TextCase& test) {
  ir::Module module = ir::parse(test.input, test.title);
  const std::string before = print_functions(module);
  for (const std::string& name : test.passes) {
    const NamedPass* pass = std::find_if(std::begin(kNamedPasses), std::end(kNamedPasses),
                                         [&](const NamedPass& p) { return p.name == name; });
    if (pass == std::end(kNamedPasses)) throw std::runtime_error("there is no pass " + name);
    pass->run(module, {.verify = true});
  }
  const std::string after = print_functions(module);
  return after == before ? "// unchanged\n" : after;
}

class PassFile : public testing::TestWithParam<std::string> {};

TEST_P(PassFile, GivesTheExpectedOutput) { test::check_text_cases(TEST_DIR "/" + GetParam() + ".ir", result_of); }

INSTANTIATE_TEST_SUITE_P(, PassFile, testing::ValuesIn(test::case_files(TEST_DIR)),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace weft::opt
