// How many workgroups `weft run` runs when it is not told.
#include "shell.h"

namespace weft::cli {
namespace {

class Count : public ShellTest {
 protected:
  /// Workgroups have four invocations in each row, and `ran` counts them.
  void shader(const std::string& body, int rows = 1) const {
    write_spirv("a.spv", "#extension GL_EXT_buffer_reference : require\nlayout(local_size_x = 4, local_size_y = " +
                             std::to_string(rows) + R"() in;
      layout(binding = 0) buffer R { uint ran; };
      layout(binding = 1) buffer X { uint x[]; };
      layout(binding = 2) buffer Y { uint y[]; };
      layout(binding = 3) uniform usampler2D t;
      layout(buffer_reference) buffer Far { uint z[]; };
      layout(binding = 4) uniform U { uint n, h; };
      layout(push_constant) uniform C { Far far; };
      void main() {
        uint i = gl_GlobalInvocationID.x, j = gl_GlobalInvocationID.y, l = gl_LocalInvocationIndex;
        if (l == 0) atomicAdd(ran, 1);
        )" + body + "}");
  }
  int groups(const std::string& flags) const {
    return std::stoi(output("weft run a.spv -b ran=0 -p ran " + flags).substr(std::size("ran =")));
  }
  std::string refusal(const std::string& flags) const { return failure("weft run a.spv -b ran=0 " + flags); }
};

TEST_F(Count, CoversArraysThatAgree) {
  shader("y[i] = x[i];");
  EXPECT_EQ(groups("-b x=zeros:10 -b y=zeros:10"), 3);
  EXPECT_EQ(groups("-b x=zeros:3 -b y=zeros:4"), 1);
  EXPECT_EQ(groups("-b x=zeros:10 -b y=zeros:100 -g 2"), 2);
  const std::string message = refusal("-b x=zeros:10 -b y=zeros:100");
  EXPECT_CONTAINS(message, "as in -n 100,");
  EXPECT_CONTAINS(message, "`x` has 10 elements\n  `y` has 100 elements");
}

TEST_F(Count, FollowsHowAnIndexIsMade) {
  shader("atomicAdd(y[gl_WorkGroupID.x], x[gl_WorkGroupID.x * 8 + l] + x[gl_WorkGroupID.x * 8 + l + 4]);");
  EXPECT_EQ(groups("-b x=zeros:40 -b y=zeros:5"), 5);
  shader("for (uint k = 0; k < n; ++k) x[i * n + k] += y[x[0]];");
  EXPECT_EQ(groups("-b x=zeros:36 -b y=zeros:1000 -b U=3,0"), 3);
  shader("far.z[i] = 1;");
  EXPECT_EQ(groups("-c far=zeros:16"), 4);
  shader("x[texelFetch(t, ivec2(i, j), 0).r] = 1;", 2);
  EXPECT_EQ(groups("-i t=8x6 -b x=zeros:256"), 6);
}

TEST_F(Count, StopsAtAGuard) {
  for (const char* body : {"if (i >= n) return; x[i] = 1;", "if (i < n) x[i] = 1;"}) {
    shader(body);
    EXPECT_EQ(groups("-b x=zeros:100 -b U=9,0"), 3) << body;
  }
  shader("if (i < n) x[i] = 1; else x[i] = 2;");
  EXPECT_CONTAINS(refusal("-b x=zeros:100 -b U=9,0"), "an id is compared with 9");
  shader("if (i >= n || j >= h) return; x[j * n + i] = 1;", 2);
  EXPECT_EQ(groups("-b x=zeros:48 -b U=8,6"), 6);
}

TEST_F(Count, RunsOneThatDoesAllTheWork) {
  for (const char* body :
       {"for (uint k = l; k < x.length(); k += 4) ++x[k];", "for (uint k = i; k < x.length(); k += 4) ++x[k];",
        "for (uint k = i; k < x.length(); k += 4 * gl_NumWorkGroups.x) ++x[k];", "x[0] = i;"}) {
    shader(body);
    EXPECT_EQ(groups("-b x=zeros:100"), 1) << body;
  }
}

TEST_F(Count, RefusesToGuess) {
  shader("x[j * 8 + i] = 1;", 2);
  EXPECT_CONTAINS(refusal("-b x=zeros:48"), "as in -n WIDTH,HEIGHT,");
  shader("x[i ^ 1] = 1;");
  EXPECT_CONTAINS(refusal("-b x=zeros:100"), "as in -n 100,");
  EXPECT_EQ(groups("-b x=zeros:4"), 1);
  shader("for (uint k = 0; k < 25; ++k) ++x[i + 4 * k];");
  EXPECT_CONTAINS(refusal("-b x=zeros:100"), "or -g 1");
}

}  // namespace
}  // namespace weft::cli
