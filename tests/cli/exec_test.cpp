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

TEST_F(Exec, SaysWhenTheProgramNeverUsedWeft) {
  const Outcome outcome = shell("weft exec -- true");
  EXPECT_EQ(outcome.code, 0);
  EXPECT_CONTAINS(outcome.err, "true ran no dispatch or draw on Weft: it never listed");
  EXPECT_CONTAINS(failure("weft exec --check -- true"), "no dispatch");
  EXPECT_EQ(shell("weft exec --log quiet -- true").err, "");
  // These digits are the driver's, for listing (1) and running (3).
  EXPECT_CONTAINS(shell("weft exec -- sh -c 'printf 1 >> $WEFT_USAGE_LOG'").err, "--conformance-version 1.3.0.0");
  EXPECT_EQ(output("weft exec --check -- sh -c 'printf 131 >> $WEFT_USAGE_LOG' 2>&1"), "");
}

TEST_F(ExecUnsanitized, HearsFromTheDriverAndTellsItAVersion) {
  const Outcome outcome = shell("weft exec --conformance-version 1.3.2.1 -- vulkaninfo --summary");
  EXPECT_CONTAINS(outcome.out, "1.3.2.1");
  EXPECT_CONTAINS(outcome.err, "it made a device");
}

TEST_F(Exec, ChoosesZinkOrNamesItsPackage) {
  const std::string line = "LD_LIBRARY_PATH= LIBGL_DRIVERS_PATH=none:. weft exec --gl -- env";
  EXPECT_CONTAINS(failure(line), "libgl1-mesa-dri");
  const std::string settings = output("touch zink_dri.so; " + line);
  for (const char* setting :
       {"MESA_LOADER_DRIVER_OVERRIDE=zink\n", "LIBGL_ALWAYS_SOFTWARE=1\n", "NONCOMPLIANT_ADAPTER=1\n"})
    EXPECT_CONTAINS(settings, setting);
  EXPECT_CONTAINS(failure("weft exec --conformance-version 1.3 -- true"), "must be four numbers");
}

TEST_F(Exec, PassesOnASignal) {
  EXPECT_EQ(output("weft exec -- sh -c 'kill -USR1 $PPID; exec sleep 50'; kill -l $?"), "USR1\n");
}

TEST_F(Exec, NamesAMissingProgramAndABadSetting) {
  EXPECT_CONTAINS(failure("weft exec -- ./absent", 127), "cannot run ./absent");
  EXPECT_CONTAINS(failure("WEFT_SUBGROUP_SIZE=12 weft exec -- true"), "WEFT_SUBGROUP_SIZE is '12'");
}

}  // namespace
}  // namespace weft::cli
