// weft rules and weft stats. tests/rules has the checks themselves.
#include "shell.h"

namespace weft::cli {
namespace {

using RulesCommand = ShellTest;

TEST_F(RulesCommand, ExitsWithOneOnAWrongOrRedundantRule) {
  write("my.rules", "(iadd a@8 a) => (ishl a 1)\r\n");
  EXPECT_CONTAINS(output("weft rules prove my.rules"), "1 rule: 1 proven at every width");
  write("my.rules", "(imul a 0) => a\n(ineg (ineg a)) => a\n");
  const Outcome proof = shell("weft rules prove my.rules"), redundancy = shell("weft rules redundant my.rules");
  EXPECT_EQ(proof.code, 1);
  EXPECT_CONTAINS(proof.out, "my.rules:1: wrong: (imul a 0) => a");
  EXPECT_EQ(redundancy.code, 1);
  EXPECT_CONTAINS(redundancy.out, "my.rules:2: redundant: ");
}

TEST_F(RulesCommand, NamesThePlaceOfAnError) {
  write("my.rules", "\n(iadd a 1.0) => a\n");
  EXPECT_CONTAINS(failure("weft rules prove my.rules"), "my.rules:2:9: type error");
  EXPECT_CONTAINS(failure("weft rules redundant absent.rules"), "absent.rules: No such file");
}

class StatsCommand : public ShellTest {
 protected:
  StatsCommand() {
    output("mkdir -p corpus/inner");
    write_shader("a.comp", "v[i] * 8");
    write_shader("inner/b.COMP", "v[i] / v[0] + v[i] / v[1]");
  }

  void write_shader(const std::string& name, const std::string& value) const {
    write("corpus/" + name,
          "#version 450\nlayout(local_size_x = 64) in;\nlayout(binding = 0) buffer B { uint v[]; };\n"
          "layout(constant_id = 3) const uint K = 1;\n"
          "void main() { uint i = gl_GlobalInvocationID.x; v[i] = " +
              value + "; }\n");
  }
};

TEST_F(StatsCommand, ReportsShadersHitsAndRefusals) {
  write("corpus/bad.spv", "not a module");
  const std::string table = output("weft stats corpus");
  EXPECT_CONTAINS(table, "inner/b.COMP\n");
  EXPECT_CONTAINS(table, "total of 2 (1 refused)");
  EXPECT_CONTAINS(table, "(imul a #b) => (ishl a (find_lsb b))");
  EXPECT_CONTAINS(table, "refused bad.spv: ");
}

TEST_F(StatsCommand, ReportsWhatWasHelpedAndHurt) {
  output("weft stats corpus --json -o old.json");
  EXPECT_EQ(output("weft stats corpus --against old.json"), "Nothing changed in 2 shaders.\n");
  write_shader("a.comp", "v[i] / v[0] + v[i] / v[1]");
  write_shader("inner/b.COMP", "v[i] * 8");
  write_shader("c.comp", "0");
  const std::string changes = output("weft stats corpus --against old.json");
  EXPECT_CONTAINS(changes, "helped inner/b.COMP: instructions ");
  EXPECT_CONTAINS(changes, "hurt a.comp: instructions ");
  EXPECT_CONTAINS(changes, "added c.comp\n1 helped, 1 hurt; total: the same\n");
  EXPECT_CONTAINS(output("weft stats corpus --against old.json --json"), "\"hurt\": [\n      \"a.comp\"");
}

TEST_F(StatsCommand, SpecialisesADumpedPipelineAsItWas) {
  write_shader("a.comp", "v[i] / K");
  output("mkdir dump && weft opt corpus/a.comp -o dump/a.spv && weft stats dump --json -o old.json");
  write("dump/a.json", R"({"entry_point": "main", "spec": {"3": 7}})");
  EXPECT_CONTAINS(output("weft stats dump --against old.json"), "hurt a.spv: ");
}

// Version 0.1 wrote version1/, from examples/sum.comp with SIZE as 4. Rules with no hits are cut from its JSON.
TEST_F(StatsCommand, OpensTheFilesOfFormatVersionOne) {
  output(R"(cp -r "$SOURCE"/tests/cli/version1/* . && mkdir plain && cp dump/*.spv plain)");
  const std::string table = output("weft stats dump --json -o now.json; weft stats dump --against stats.json --json");
  for (const char* empty : {"added", "removed", "now_refused"})
    EXPECT_CONTAINS(table, '"' + std::string(empty) + "\": []");
  EXPECT_CONTAINS(output("weft stats plain --against stats.json"), "instructions 71 -> ");
  // The record's constant and robustness are taken.
  EXPECT_CONTAINS(output("weft stats plain --against now.json"), "7cc33232c761-178efa5e.spv: instructions ");
  EXPECT_EQ(output("weft run dump/*.ir -b values=range:8 -b sums=zeros:2"), "sums = [6, 22]\n");
}

TEST_F(StatsCommand, RefusesBadInput) {
  write("old.json", "{\"shaders\": 3");
  EXPECT_CONTAINS(failure("weft stats corpus --against old.json"),
                  "old.json: this is not what `weft stats --json` writes");
  EXPECT_CONTAINS(failure("weft stats absent"), "absent: No such file");
  EXPECT_CONTAINS(failure("mkdir empty && weft stats empty"), "there are no *.spv or GLSL files");
}

}  // namespace
}  // namespace weft::cli
