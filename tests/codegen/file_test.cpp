// Each case in *.ir shows a function after allocation for a very small CPU: r0 to r2, of which a call preserves r2, the
// scratch register r3, and v0 to v2. With `//passes: fold`, an ALU op's second source may be in memory.
#include <gtest/gtest.h>

#include "codegen/passes.h"
#include "ir/text/text.h"
#include "support/expected.h"
#include "toy.h"

namespace weft::codegen {
namespace {

std::string allocation_of(const test::TextCase& test) {
  const Toy cpu({.generals = 4, .vectors = 3, .preserved_generals = 1, .has_memory_operands = !test.passes.empty()});
  MachineCode code = cpu.select(ir::parse(test.input, test.title).main());
  allocate_registers(code);
  check_allocation(code);
  return print(code) + "slots: " + std::to_string(code.frame.bytes - code.frame.spill_slots) + " bytes\n";
}

class AllocationFile : public testing::TestWithParam<std::string> {};

TEST_P(AllocationFile, GivesTheExpectedOutput) {
  test::check_text_cases(TEST_DIR "/" + GetParam() + ".ir", allocation_of);
}

INSTANTIATE_TEST_SUITE_P(, AllocationFile, testing::ValuesIn(test::case_files(TEST_DIR)),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace weft::codegen
