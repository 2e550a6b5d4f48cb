#include "shell.h"

namespace weft::cli {
namespace {

using Exec = ShellTest;
// A plain program cannot load a sanitized driver.
using ExecUnsanitized = ShellTest;

TEST_F(ExecUnsanitized, GivesTheLoaderWeftAlone) {
  const std::string summary = output("VK_LOADER_DRIVERS_SELECT=other weft exec --threads 3 -- vulkaninfo --summary");
  EXPECT_CONTAINS(summary, "= Weft (");
  EXPECT_CONTAINS(summary, ", 3 threads)");
  EXPECT_EQ(summary.find("GPU1"), std::string::npos);
}

TEST_F(ExecUnsanitized, VulkaninfoRunsClean) {
  const Outcome outcome = shell("weft exec --subgroup-size 32 --log failures -- vulkaninfo | tr -s ' '");
  EXPECT_CONTAINS(outcome.out, "subgroupSize = 32");
  EXPECT_EQ(outcome.err.find("ERROR"), std::string::npos) << outcome.err;
}

TEST_F(Exec, PassesOnArgumentsSettingsAndTheExitCode) {
  const Outcome outcome =
      shell(R"(weft exec --timeout 1.5 -- sh -c 'echo "$WEFT_TIMEOUT,$1,$2"; exit 7' sh 'a b' --threads)");
  EXPECT_EQ(outcome.out, "1.5,a b,--threads\n");
  EXPECT_EQ(outcome.code, 7);
}

TEST_F(Exec, ACheckThatFindsNothingKeepsTheProgramsStatus) {
  EXPECT_EQ(shell("weft exec --check -- sh -c 'exit $((6 + WEFT_CHECK))'").code, 7);
  EXPECT_EQ(shell("weft exec --check -- sh -c 'kill -TERM $$'").code, 128 + 15);
}

TEST_F(Exec, ACheckThatIsStoppedStopsTheProgramAndLeavesNoLog) {
  EXPECT_EQ(shell("TMPDIR=. weft exec --check -- sh -c 'kill -TERM $PPID; exec sleep 50'").code, 128 + 15);
  EXPECT_EQ(output("ls"), "");
}

TEST_F(Exec, NamesAMissingProgramAndABadSetting) {
  EXPECT_CONTAINS(failure("weft exec -- ./absent", 127), "cannot run ./absent");
  EXPECT_CONTAINS(failure("WEFT_SUBGROUP_SIZE=12 weft exec -- true"), "WEFT_SUBGROUP_SIZE is '12'");
}

}  // namespace
}  // namespace weft::cli
