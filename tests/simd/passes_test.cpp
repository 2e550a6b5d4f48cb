// Runs the vectoriser's passes that each case in passes/*.ir names, for 4 lanes, and expects the function afterwards.
//
// Among the passes may stand `robust` and `trusting`, which set those options, `gang=N`, which sets the gang's size,
// and `plans`, which shows each access's plan. The plan's figures are printed where a pass has changed them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/passes.h"
#include "ir/text/text.h"
#include "ir/verify.h"
#include "simd/accesses/access_plan.h"
#include "simd/passes.h"
#include "support/expected.h"

namespace weft::simd {
namespace {

std::vector<ir::Remark> remarks_on_accesses(const ir::Module& module, GangPlan& plan) {
  const Shapes& shapes = plan.shapes(module);
  AccessPlanner planner(module.main(), shapes, plan.target);
  std::vector<ir::Remark> remarks;
  for (const ir::Value value : module.main().values())
    if (const AccessGroup* group = planner.group_at(value))
      remarks.push_back(
          {value, fmt::format("{} bytes: {}", group->bytes,
                              to_text(planner.plan(*group, shapes.is_converged(value)), shapes.lanes()))});
  return remarks;
}

std::string output_of_passes(const test::TextCase& test) {
  ir::Module module = ir::parse(test.input, test.title);
  const std::string before = print(module, module.entry);
  const Target target{.lanes = 4, .registers = 16, .slack = 4096};
  opt::Options options;
  GangPlan plan{target, options};
  compiler::Compilation compilation{module, options, &plan};
  std::vector<ir::Remark> remarks;
  std::string figures;
  for (const std::string& name : test.passes) {
    if (const compiler::Pass* pass = compiler::find_pass(compiler::kVector, name)) {
      pass->run(compilation);
      verify(module);
    } else if (name == "robust" || name == "trusting") {
      (name == "robust" ? options.robust : options.trusts_inner_indices) = true;
    } else if (name.starts_with("gang=")) {
      plan.gang_size = std::stoul(name.substr(name.find('=') + 1));
    } else if (name == "plans") {
      remarks = remarks_on_accesses(module, plan);
    } else {
      throw std::runtime_error("there is no pass " + name);
    }
    if (name == "lower-ids" && plan.packed_groups > 1) figures += fmt::format("// {} abreast\n", plan.packed_groups);
    if (name == "plan-gangs") figures += fmt::format("// gangs of {}\n", plan.gang_size);
  }
  const std::string after = print(module, module.entry, remarks);
  const bool only_plans = !test.passes.empty() && test.passes.back() == "plan-gangs" && test.passes.size() > 1;
  return figures + (only_plans ? "" : after == before ? "// unchanged\n" : after);
}

class VectorPassFile : public testing::TestWithParam<std::string> {};

TEST_P(VectorPassFile, GivesTheExpectedOutput) {
  test::check_text_cases(TEST_DIR "/passes/" + GetParam() + ".ir", output_of_passes);
}

INSTANTIATE_TEST_SUITE_P(, VectorPassFile, testing::ValuesIn(test::case_files(TEST_DIR "/passes")),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace weft::simd
