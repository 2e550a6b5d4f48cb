// Each case in x86/*.ir shows the instructions that are selected for a function of vector IR. With `//passes: all`, it
// shows them after allocation and layout.
#if defined(__x86_64__)
#include <gtest/gtest.h>

#include "ir/text/text.h"
#include "support/expected.h"
#include "targets/x86/x86.h"

namespace weft::x86 {
namespace {

std::string instructions_of(const test::TextCase& test) {
  const bool is_wide = std::ranges::count(test.passes, "avx512") != 0;
  codegen::MachineCode code =
      (is_wide ? describe_avx512() : describe_avx2()).select(ir::parse(test.input, test.title).main());
  if (test.passes.empty()) return print(code, list_instruction);
  allocate_registers(code);
  check_allocation(code);
  return list_code(code, lay_out(code));
}

class X86File : public testing::TestWithParam<std::string> {};

TEST_P(X86File, GivesTheExpectedOutput) {
  test::check_text_cases(TEST_DIR "/x86/" + GetParam() + ".ir", instructions_of);
}

INSTANTIATE_TEST_SUITE_P(, X86File, testing::ValuesIn(test::case_files(TEST_DIR "/x86")),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace weft::x86
#endif
