// Coverage, suppressions and print filters, from the command.
#include "shell.h"

namespace weft::cli {
namespace {

class DebugTest : public ShellTest {
 protected:
  DebugTest() {
    write("a.comp", R"(#version 450
      layout(local_size_x = 4) in; layout(binding = 0) buffer B { uint v[]; };
      uint twice(uint x) { return 2 * x; }
      void main() { uint i = gl_GlobalInvocationID.x;
        for (uint k = 0; k < i; ++k)
          v[i] += twice(k);
        if (i == 7)
          v[i] = 0;
        v[i] += twice(i);
      })");
  }
};

TEST_F(DebugTest, CountsEachLineAndAddsUpOverRuns) {
  output("weft run a.comp -b v=zeros:4 -g 1 --coverage lines.info");
  EXPECT_CONTAINS(read("lines.info"), "/a.comp\nDA:3,10\nDA:4,4\nDA:5,10\nDA:6,6\nDA:7,4\nDA:8,0\nDA:9,4\n");
  output("WEFT_COVERAGE=lines.info weft run a.comp -b v=zeros:8 -g 2 --check");
  EXPECT_CONTAINS(read("lines.info"), "DA:6,34\nDA:7,12\nDA:8,1\n");
}

TEST_F(DebugTest, AddsCountsToNoOtherKindOfFile) {
  const std::string source = read("a.comp");
  EXPECT_CONTAINS(failure("weft run a.comp -b v=zeros:4 --coverage a.comp"), "a.comp:1: this is not Weft's line");
  EXPECT_CONTAINS(failure("weft exec --coverage a.comp -- true"), "a.comp:1: this is not Weft's line");
  EXPECT_EQ(read("a.comp"), source);
}

TEST_F(DebugTest, ASuppressedFaultNoLongerFails) {
  const std::string run = "weft run a.comp -b v=zeros:3 -g 1 ";
  EXPECT_CONTAINS(failure(run + "--write-suppressions known"), "out-of-bounds");
  EXPECT_CONTAINS(read("known"), "\nout-of-bounds: a.comp:6\n");
  EXPECT_EQ(output(run + "--check --suppressions known 2>&1"), "v = [0, 2, 6]\n");
  EXPECT_CONTAINS(failure("sed -i /:6/d known; WEFT_SUPPRESSIONS=known " + run + "--check"), "a.comp:6:");
  EXPECT_CONTAINS(failure("weft exec --check --suppressions a.comp -- true"), "a.comp:2:");
}

TEST_F(DebugTest, RendersWithOnePixelsPrintsAndItsLinesCounted) {
  write("a.frag", R"(#version 450
    #extension GL_EXT_debug_printf : require
    layout(location = 0) out vec4 c; void main() { c = vec4(1);
      if (gl_FragCoord.x > 1)
        debugPrintfEXT("at %.1v2f", gl_FragCoord.xy);
    })");
  EXPECT_EQ(output("weft render a.frag --size 3x3 --print-only 2,1 --coverage lines.info | grep '^at'"),
            "at 2.5, 1.5\n");
  EXPECT_CONTAINS(read("lines.info"), "DA:4,9\nDA:5,6\n");
}

TEST_F(DebugTest, NamesTheSamePixelOnAnyNumberOfThreads) {
  write("a.frag",
        "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(sqrt(70 - gl_FragCoord.x)); }");
  for (const char* threads : {"1", "3"})
    EXPECT_CONTAINS(failure(std::string("weft render a.frag --size 200x2 --check -j ") + threads),
                    "(260 times)\n  a.frag:3: computed by pixel (70, 0)\n");
}

TEST_F(DebugTest, ExecGivesTheDriverItsSettings) {
  EXPECT_EQ(output(R"(weft exec --pixel 3,4 --coverage lines.info -- sh -c 'echo $WEFT_PIXEL ${WEFT_COVERAGE#$PWD}')"),
            "3,4 /lines.info\n");
  EXPECT_CONTAINS(failure("weft exec --pixel 3 -- true"), "--pixel is `3`, but must be a pixel: X,Y");
}

}  // namespace
}  // namespace weft::cli
