#include "shell.h"

namespace weft::cli {
namespace {

class Compile : public ShellTest {
 protected:
  Compile() { write_spirv("sum.spv", read(SOURCE_DIR "/examples/sum.comp")); }
};

TEST_F(Compile, EmitsIrThatRuns) {
  output("weft compile sum.spv --spec SIZE=4 --verify -o sum.ir");
  EXPECT_EQ(output("weft run sum.ir -g 2 -b values=range:8 -b sums=zeros:2"), "sums = [6, 22]\n");
}

TEST_F(Compile, TheManualsExampleRuns) {
  output("awk '/^```/ { fences++; next } fences == 1' \"$SOURCE/docs/ir.md\" > a.ir");
  EXPECT_EQ(output("weft run a.ir -b data=zeros:5"), "data = [0, 0, 1, 3, 6]\n");
}

TEST_F(Compile, ShowsTheIrAfterAPass) {
  const std::string text = output("weft compile sum.spv --after read --after specialise --emit ir");
  const size_t second = text.find("// After specialise\n");
  ASSERT_NE(second, std::string::npos);
  EXPECT_CONTAINS(text.substr(0, second), "$SIZE:i32 = spec 64");
  EXPECT_EQ(text.find("spec[", second), std::string::npos);
  EXPECT_CONTAINS(failure("weft compile sum.spv --after polish --emit ir"), "These did: read specialise");
}

TEST_F(Compile, SkipsOnlyOptionalPasses) {
  EXPECT_EQ(output("weft compile sum.spv -s SIZE=4").find("loop"), std::string::npos);
  EXPECT_CONTAINS(output("weft compile sum.spv -s SIZE=4 --skip unroll"), "loop");
  EXPECT_CONTAINS(failure("weft compile sum.spv --skip specialise"), "that pass is not optional");
  EXPECT_CONTAINS(failure("weft compile sum.spv --skip polish"), "no such pass");
}

TEST_F(Compile, ListsEachPassWithItsTime) {
  const Outcome outcome = shell("weft compile sum.spv --time --emit ir");
  EXPECT_CONTAINS(outcome.err, "\nspecialise ");
  EXPECT_CONTAINS(outcome.err, "\ntotal ");
}

}  // namespace
}  // namespace weft::cli
