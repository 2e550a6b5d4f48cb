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

TEST_F(Compile, TakesEveryGraphicsStageAndSoDoesStats) {
  const auto stage = [&](const std::string& name, const std::string& head, const std::string& body) {
    write("all/" + name, "#version 450\n" + head + "\nvoid main() { " + body + " }");
  };
  stage("a.vert", "layout(location = 0) in float x; layout(location = 0) out float y;", "y = sqrt(x);");
  stage("a.tesc", "layout(vertices = 3) out; layout(location = 0) in float x[];", "gl_TessLevelOuter[0] = sqrt(x[1]);");
  stage("a.tese", "layout(triangles) in; layout(location = 0) patch in float x;", "gl_Position.x = sqrt(x);");
  stage("a.geom", "layout(points) in; layout(points, max_vertices = 1) out;",
        "gl_Position.x = sqrt(gl_in[0].gl_Position.y); EmitVertex();");
  stage("a.frag", "layout(location = 0) in float x; layout(location = 0) out float y;", "y = sqrt(dFdx(x));");
  for (const std::string name : {"vert", "tesc", "tese", "geom", "frag"})
    EXPECT_CONTAINS(output("weft compile --verify --emit asm all/a." + name), "sqrt") << name;
  output("weft opt all/a.frag -o all/dumped.spv");
  write("all/dumped.json", R"({"stage": "fragment", "entry_point": "main", "spec": {}})");
  EXPECT_CONTAINS(output("weft stats all"), "total of 6 (0 refused)");
}

TEST_F(Compile, NamesItsCodeForPerfOnlyWhenAsked) {
  const auto map_of = [&](const std::string& setting) {
    return output(setting +
                  " weft compile sum.spv --emit asm >/dev/null & map=/tmp/perf-$!.map; wait; cat $map; rm -f $map");
  };
  EXPECT_CONTAINS(map_of("WEFT_PERF_MAP=1"), " weft:main\n");
  EXPECT_EQ(map_of(""), "");
}

#if defined(__x86_64__)
TEST_F(Compile, ListsBothWidthsOfX86OnAnyX86) {
  EXPECT_CONTAINS(output("weft compile sum.spv --emit asm --target avx2"), "ymm0");
  EXPECT_CONTAINS(output("weft compile sum.spv --emit asm --target avx512"), "zmm0");
}
#endif

TEST_F(Compile, ListsEachPassWithItsTime) {
  const Outcome outcome = shell("weft compile sum.spv --time --emit ir");
  EXPECT_CONTAINS(outcome.err, "\nspecialise ");
  EXPECT_CONTAINS(outcome.err, "\ntotal ");
}

}  // namespace
}  // namespace weft::cli
