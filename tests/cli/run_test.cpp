#include <array>

#include "host/data/npy.h"
#include "shell.h"

namespace weft::cli {
namespace {

class RunTest : public ShellTest {
 protected:
  void shader(const std::string& declarations, const std::string& body = "") const {
    write_spirv("a.spv",
                "#extension GL_EXT_buffer_reference : require\n#extension GL_EXT_nonuniform_qualifier : require\n" +
                    declarations + "\nvoid main() { uint i = gl_GlobalInvocationID.x; " + body + " }\n");
  }
  /// One buffer, `x`, which the shader leaves alone.
  void holding(const std::string& type) const {
    shader("struct P { vec3 position; int id; };\nlayout(binding = 0) buffer B { " + type + " x[]; };");
  }
  std::string run(const std::string& flags) const { return output("weft run a.spv " + flags); }
  std::string refusal(const std::string& flags) const { return failure("weft run a.spv " + flags); }
  static std::string npy(const std::string& name) { return "\"$SOURCE/tests/cli/npy/" + name + ".npy\""; }
};

TEST_F(RunTest, FindsABufferByAnyOfItsNames) {
  shader("layout(set = 1, binding = 3) buffer Block { int values[]; } data;", "data.values[i] *= 2;");
  for (const std::string name : {"data", "Block", "values", "data.values", "data.0", "3", "1:3"})
    EXPECT_EQ(run("-g 2 -b " + name + "=1,-2,3"), "data = [2, -4, 3]\n") << name;
  EXPECT_EQ(run("-g 1 -b data=5,6 -b 'data[0]=8' -p 'values[0]' -p 3"), "values[0] = 16\n3 = [16, 6]\n");
  EXPECT_EQ(refusal("-b date=1"),
            "weft: the shader has no buffer `date`. It has:\n  data (set 1, binding 3): { int[] values; }\n");
  EXPECT_CONTAINS(refusal("-b data=1 -p 'data[1]'"), "it has no `[1]`");
}

TEST_F(RunTest, RefusesANameThatFitsTwoBuffers) {
  shader("layout(binding = 0) buffer A { int v; } a; layout(binding = 1) buffer B { int v; } b;", "a.v = b.v;");
  EXPECT_CONTAINS(refusal("-b v=1"), "`v` could be either of these:\n  ");
}

TEST_F(RunTest, ListsAllThatIsMissing) {
  shader(
      "layout(binding = 0) buffer A { vec2 a[]; }; layout(binding = 1) uniform U { mat2 m; ivec2 v; } u;\n"
      "layout(binding = 2) buffer Unused { int unused; }; layout(push_constant) uniform C { float f; uint n; };",
      "a[n] = u.m[0] * f;");
  const std::string message = refusal("-b u.m=1,0,0,1 -c f=2");
  EXPECT_EQ(message.substr(message.find("weft: the shader")),
            "weft: the shader needs these, which were not given:\n  u.v: ivec2\n  n (push constant): uint\n"
            "  A (set 0, binding 0): { vec2[] a; }\n");
}

TEST_F(RunTest, SaysWhatSizeItExpects) {
  shader("layout(binding = 0) buffer A { uint count; vec3 points[]; };", "count = points.length();");
  EXPECT_EQ(run("-b A=0,1,2,3,4,5,6"), "count = 2\npoints = [\n  (1, 2, 3),\n  (4, 5, 6)\n]\n");
  EXPECT_CONTAINS(refusal("-b A=1,2"), "it takes 1 plus a multiple of 3 values, but the list has 2");
  EXPECT_CONTAINS(refusal("-b count=1,2"), "`count` is uint: it takes 1 value, but the list has 2");
  write("short.bin", std::string(20, '\0'));
  EXPECT_CONTAINS(refusal("-b A=short.bin"), "it takes 16 plus a multiple of 16 bytes, but short.bin has 20");
  EXPECT_CONTAINS(refusal("-b points=zeros"), "say how many elements it has");
  EXPECT_CONTAINS(refusal("-b count=zeros:4"), "its size is fixed");
  EXPECT_CONTAINS(refusal("-b points=zeros:999999999999999999"), "past the limit of 2 GiB");
  EXPECT_EQ(run("-b count=9 -b points=zeros:0"), "count = 0\npoints = []\n");
}

TEST_F(RunTest, ReadsAndPrintsEachType) {
  shader(
      "layout(binding = 0) buffer B { int8_t a; uint16_t b; int64_t c; uint64_t d; float16_t e; vec4 f; double g; };");
  const std::string values = "-128,0xffff,-9223372036854775808,18446744073709551615,0.1,+1e3,-inf,nan,0x3dcccccd,0.1";
  EXPECT_EQ(run("-p B -b B=" + values),
            "B.a = -128\nB.b = 65535\nB.c = -9223372036854775808\nB.d = 18446744073709551615\nB.e = 0.1\n"
            "B.f = (1000, -inf, nan, 0.1)\nB.g = 0.1\n");
  EXPECT_CONTAINS(refusal("-b a=128"), "`128` in the list is not a value of int8_t");
  EXPECT_CONTAINS(refusal("-b b=-1"), "not a value of uint16_t");
  EXPECT_CONTAINS(refusal("-b c=1.5"), "not a value of int64_t");
  EXPECT_CONTAINS(refusal("-b e=70000"), "not a value of float16_t");
  EXPECT_CONTAINS(refusal("-b f=1,2,x,4"), "`x` in the list is not a number");
  EXPECT_CONTAINS(refusal("-b f=1,,2,3,4"), "`` in the list is not a number");
}

TEST_F(RunTest, FollowsTheShadersLayout) {
  shader(
      "layout(binding = 0, std140, row_major) uniform U { float a[2]; mat2x3 m; };\n"
      "layout(binding = 1) buffer B { vec4 result; };",
      "result = vec4(a[1], m[1]);");
  EXPECT_EQ(run("-b U=range -b B=zeros -o U=u.bin"), "");
  EXPECT_EQ(run("-b U=u.bin -b B=zeros"), "result = (1, 5, 6, 7)\n");
  EXPECT_EQ(read("u.bin").substr(16, 4), std::string("\0\0\x80\x3f", 4));
}

TEST_F(RunTest, SetsPushAndSpecialisationConstants) {
  shader(
      "layout(constant_id = 4) const int N = 1; layout(constant_id = 5) const bool ON = false;\n"
      "layout(push_constant) uniform C { int a; ivec2 b; } pc; layout(binding = 0) buffer B { int x[N]; };",
      "x[N - 1] = ON ? pc.a + pc.b.y : -1;");
  EXPECT_EQ(run("-b x=zeros -c zeros"), "x = [-1]\n");
  EXPECT_EQ(run("-b x=zeros -s N=9 -s 4=3 -s ON=true -c a=-5 -c pc.b=0,7"), "x = [0, 0, 2]\n");
  EXPECT_EQ(run("-b x=zeros -s 5=1 -c 1,2,3 -c 0=10"), "x = [13]\n");
  EXPECT_CONTAINS(refusal("-s M=1"), "It has:\n  4: int N = 1\n  5: bool ON = false\n");
  EXPECT_CONTAINS(refusal("-s ON=2"), "`2` is not a value of bool");
  EXPECT_CONTAINS(refusal("-c c=1"), "{ int a; ivec2 b; }: it has no `c`");
}

TEST_F(RunTest, ChoosesTheGridAndTheEngine) {
  shader("layout(local_size_x = 4, local_size_y = 2) in; layout(binding = 0) buffer B { uvec4 x; };",
         "x = uvec4(gl_NumWorkGroups, gl_SubgroupSize);");
  EXPECT_EQ(run("-b x=zeros -g 3x2x5 -j 1 --subgroup-size 32"), "x = (3, 2, 5, 32)\n");
  EXPECT_EQ(run("-b x=zeros -n 9,4 -j 1 --interpret --subgroup-size 4"), "x = (3, 2, 1, 4)\n");
  EXPECT_EQ(run("-b x=ones -g 0"), "x = (1, 1, 1, 1)\n");
  EXPECT_CONTAINS(refusal("-g 1,2,3,4"), "expected one to three whole numbers");
  EXPECT_CONTAINS(refusal("-n 1,000,000"), "expected one to three whole numbers");
  EXPECT_CONTAINS(refusal("--subgroup-size 12"), "expected 4, 8, 16, 32 or 64");
}

TEST_F(RunTest, ReadsZeroAndWritesNothingOutOfBounds) {
  shader("layout(binding = 0) buffer B { uint x[]; };", "x[i] += x[i + 100000000]; x[i + 2] = 7;");
  EXPECT_EQ(run("-g 1 -b x=1,2"), "x = [1, 2]\n");
}

TEST_F(RunTest, BindsDescriptorArraysAliasesAndAddresses) {
  shader("layout(binding = 0) buffer B { int v; } b[];", "b[i].v += 10;");
  EXPECT_EQ(run("-g 2 -b 'b[1]=2' -b 'b[0]=1'"), "b[0] = 11\nb[1] = 12\n");
  EXPECT_CONTAINS(refusal("-b 'b[1]=2'"), "b[0] (set 0, binding 0)");
  shader("layout(binding = 0) buffer F { float f[]; }; layout(binding = 0) buffer U { uint u[]; };",
         "u[i] ^= 1 << 31;");
  EXPECT_EQ(run("-b f=2.5 -p f"), "f = [-2.5]\n");
  shader("layout(buffer_reference) buffer R { int v[]; }; layout(push_constant) uniform C { R r; };", "r.v[i] += 1;");
  EXPECT_EQ(run("-g 2 -c r=4,5 -p r"), "r = [5, 6]\n");
  EXPECT_CONTAINS(refusal("-c zeros"), "a buffer device address that is not within a buffer");
}

TEST_F(RunTest, GeneratesValuesAndShortensOnlyTheSummary) {
  shader("layout(binding = 0) buffer B { float x[]; };", "x[0] += 0;");
  EXPECT_CONTAINS(run("-b x=range:100"), "14, 15, ... 84 more]\n");
  EXPECT_CONTAINS(run("-b x=range:100 -p x"), "98, 99]\n");
  EXPECT_EQ(run("-b x=random:4"), run("-b x=random:4"));
  EXPECT_CONTAINS(run("-b x=random:4"), ", 0.");
}

TEST_F(RunTest, ReadsTextFiles) {
  holding("ivec2");
  write("x.CSV",
        "\xef\xbb\xbf"
        "1, 2\r\n3,\t4\r\n\r\n");
  run("-b x=x.CSV -o x=out.txt");
  EXPECT_EQ(read("out.txt"), "1,2\n3,4\n");
  write("gaps.csv", "1,\n2,\n");
  EXPECT_CONTAINS(refusal("-b x=gaps.csv"), "`` in gaps.csv, line 1, is not a number");
  write("empty.bin", "");
  EXPECT_CONTAINS(refusal("-b x=empty.bin"), "empty.bin is empty");
  write("x.csv", "1,2\n3;4\n");
  EXPECT_CONTAINS(refusal("-b x=x.csv"), "`3;4` in x.csv, line 2, is not a number");
}

TEST_F(RunTest, ReadsTablesAsSpreadsheetsSaveThem) {
  holding("float");
  for (const char* text : {"1.5;2\r\n3;4\r\n", "\"1.5\",\"2\"\n\"3\",\"4\"", "1.5\t2\n3\t4\n", "1.5,2\r3,4\r"}) {
    write("a=1, b.TSV", text);
    EXPECT_EQ(run("-p x -b 'x=a=1, b.TSV'"), "x = [1.5, 2, 3, 4]\n") << text;
  }
  holding("vec2");
  run("-b x=range:2 -o 'x=c=d, e.tsv'");
  EXPECT_EQ(read("c=d, e.tsv"), "0\t1\n2\t3\n");
}

TEST_F(RunTest, RefusesTextThatWouldBeMisread) {
  holding("vec2");
  const auto refusal_of = [&](const std::string& name, const std::string& bytes) {
    write(name, bytes);
    return refusal("-b x=" + name);
  };
  EXPECT_CONTAINS(refusal_of("a.csv", "0,1,2\n1,3,4\n"), "each element takes 2 values, but the rows of a.csv have 3");
  EXPECT_CONTAINS(refusal_of("a.csv", "1,2\n3\n4,5,6\n"), "the rows of a.csv have 2 values, but line 2 has 1");
  EXPECT_CONTAINS(refusal_of("a.csv", "1,5;2,5\n"), "no comma within a number");
  EXPECT_CONTAINS(refusal_of("a.csv", "\"1,000\",2\n"), "no comma within a number");
  EXPECT_CONTAINS(refusal_of("a.csv", "x,y\n1,z\n"), "`z` in a.csv, line 2, is not a number");
  EXPECT_CONTAINS(refusal_of("a.txt", std::string("\xff\xfe"
                                                  "1\0",
                                                  4)),
                  "UTF-16");
  EXPECT_CONTAINS(refusal_of("a.dat", "1.0 2.0\n"), "a.dat looks like numbers in text");
  EXPECT_CONTAINS(refusal("-b 'x=run 2 of 3.npy'"), "cannot read run 2 of 3.npy");
  holding("uint8_t");
  EXPECT_EQ(output("printf '1 2' > a.bin; weft run a.spv -b x=a.bin -p x"), "x = [49, 32, 50]\n");
}

TEST_F(RunTest, RefusesRowsThatAreNotItsElements) {
  holding("vec3");
  for (const char* text : {"1 2 3 4\n5 6 7 8\n9 1 2 3\n", "1,2,3,4\r5,6,7,8\r9,1,2,3\r", "1 2 3 4 5 6\n1 2 3 4 5 6\n",
                           "1 2 3\n4 5\n6 7 8 9\n"}) {
    write("a.txt", text);
    EXPECT_CONTAINS(refusal("-b x=a.txt"), "each element takes 3 values") << text;
  }
  write("a.txt", "0 1 2 3 4 5\n6 7\n8\n");
  EXPECT_EQ(run("-p x -b x=a.txt"), run("-p x -b x=range:3"));
  write("wide.npy", host::npy_header("'|u1'", std::array<u64, 2>{3, 6}) + std::string(18, 1));
  EXPECT_CONTAINS(refusal("-b x=wide.npy"), "has the shape (3, 6)");
  write("a.txt", "0 1 2\n3 4 5\n6 7 8\n9 10 11\n");
  holding("mat2x3");
  EXPECT_EQ(run("-p x -b x=a.txt"), run("-p x -b x=range:2"));
}

TEST_F(RunTest, TakesOpenGlsUniformsAndBindings) {
  write("a.comp", R"(#version 430
    uniform float scale, bias = 0.5;
    layout(binding = 0, r32f) uniform image2D picture;
    uniform sampler2D unused, other;
    layout(binding = 0) uniform Block { float first; };
    layout(std430, binding = 0) buffer B { float v[]; };
    void main() { v[0] = v[0] * scale + bias + first + imageSize(picture).x + textureSize(other, 0).x; })");
  const std::string line = "weft run a.comp -b v=3 -b first=10 -i picture=100x1 -i other=1000x1 -i unused=1x1 ";
  EXPECT_EQ(output(line + "-b scale=2"), "v = [1116.5]\n");
  EXPECT_EQ(output(line + "-b scale=2 -b bias=0"), "v = [1116]\n");
  EXPECT_CONTAINS(failure(line + "-b bias=0"), "scale: float");
}

TEST_F(RunTest, RefusesTwoBuffersForOneBinding) {
  shader("layout(binding = 0) buffer In { float a[]; }; layout(binding = 0) buffer Out { float b[]; };",
         "b[0] = a[1];");
  EXPECT_CONTAINS(refusal("-b a=3,4 -b b=zeros:2"), "the second would replace the first");
  EXPECT_EQ(run("-b a=3,4 -b 'b[1]=5' -p a"), "a = [5, 5]\n");
}

TEST_F(RunTest, ListsOnlyTheFirstOfVeryManyThatAreMissing) {
  shader("layout(binding = 0) buffer B { uint v; } b[65536];", "b[65535].v = 1;");
  EXPECT_CONTAINS(refusal(""), "b[63] (set 0, binding 0): { uint v; }\n  and more\n");
}

// NumPy wrote the files in npy/.
TEST_F(RunTest, ReadsEachKindOfNpyFile) {
  holding("float");
  for (const char* name : {"f4", "f8_version2", "i8_version3", "f2_big_endian", "u1_fortran", "c8"})
    EXPECT_EQ(run("-p x -b x=" + npy(name)), "x = [0, 1, 2, 3, 4, 5]\n") << name;
  EXPECT_EQ(run("-p x -b x=" + npy("i2_fortran_3d")), run("-p x -b x=range:24"));
  holding("P");
  for (const char* name : {"records", "records_padded"})
    EXPECT_EQ(run("-p x -b x=" + npy(name)),
              "x = [\n  {position: (1, 2, 3), id: 7},\n  {position: (4, 5, 6), id: -8}\n]\n");
}

TEST_F(RunTest, WritesTheBytesThatNumpyDoes) {
  const auto expect_written = [&](const char* type, const std::string& source, const std::string& name) {
    holding(type);
    run("-o x=out.npy -b x=" + source);
    EXPECT_EQ(read("out.npy"), read(SOURCE_DIR "/tests/cli/npy/" + name + ".npy")) << type;
  };
  expect_written("vec3", "range:2", "f4");
  expect_written("float", npy("u1_fortran"), "f4");
  expect_written("P", npy("records_padded"), "records");
}

TEST_F(RunTest, RefusesNpyFilesThatWouldBeMisread) {
  holding("vec2");
  EXPECT_CONTAINS(refusal("-b x=" + npy("f4")), "has the shape (2, 3)");
  EXPECT_CONTAINS(refusal("-b x=" + npy("strings")), "no type for the dtype '<U1'");
  output("head -c 140 " + npy("f4") + " > cut.npy; head -c 40 cut.npy > head.npy; echo 1 > text.npy");
  EXPECT_CONTAINS(refusal("-b x=cut.npy"), "cut.npy has 12 bytes of data, but its shape (2, 3) needs 24");
  EXPECT_CONTAINS(refusal("-b x=head.npy"), "head.npy ends within its .npy header");
  EXPECT_CONTAINS(refusal("-b x=text.npy"), "text.npy is not a .npy file");
  holding("uint");
  EXPECT_CONTAINS(refusal("-b x=" + npy("records")), "is -8, which is not a value of uint");
  holding("P");
  EXPECT_CONTAINS(refusal("-b x=" + npy("records_reordered")), "has its field 'id' in another place");
}

TEST_F(RunTest, RunsSoftDoublesOnTheSameBuffers) {
  shader("layout(binding = 0) buffer B { double x; int64_t n; };", "x = clamp(x + 0.2lf, 0.0, 1.0); n *= n;");
  EXPECT_EQ(run("-b B=0.1,-3000000000 --soft-fp64 --soft-int64 --lower fsat,uadd_carry"),
            "x = 0.30000000000000004\nn = 9000000000000000000\n");
  EXPECT_CONTAINS(refusal("--lower polish"), "polish");
}

TEST_F(RunTest, ChecksAShaderAndFailsIfItFindsAFault) {
  shader("layout(binding = 0) buffer B { uint x[]; };", "x[i] = 1;");
  EXPECT_EQ(run("-b x=0,0 -g 2 --check"), "x = [1, 1]\n");
  EXPECT_CONTAINS(refusal("-b x=0,0 -g 3 --check"), "weft: out-of-bounds");
  const Outcome outcome = shell("weft run a.spv -b x=0,0 -g 3 --json");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_CONTAINS(outcome.out, "\"out-of-bounds\"");
  EXPECT_EQ(outcome.out.substr(0, 1), "{");
  shader("layout(buffer_reference) buffer R { int v[]; }; layout(push_constant) uniform C { R r; };", "r.v[i] = 1;");
  EXPECT_EQ(run("-g 2 -c r=4,5 -p r --check"), "r = [1, 1]\n");
  EXPECT_CONTAINS(refusal("-g 3 -c r=4,5 --check"), "weft: out-of-bounds");
}

TEST_F(RunTest, StopsAnEndlessShaderAndNamesItsLoop) {
  write("c.comp", read(SOURCE_DIR "/examples/collatz.comp"));
  const std::string message = failure("weft run c.comp -b numbers=5,0 --timeout 0.05 -o numbers=out.txt");
  EXPECT_CONTAINS(message, "weft: timeout: the shader was stopped after 0.05 s\n  on trip ");
  EXPECT_CONTAINS(message, "of the loop at c.comp:14: for (uint n = numbers[i]; n != 1; ++steps)\n");
  EXPECT_EQ(output("ls"), "c.comp\n");
}

}  // namespace
}  // namespace weft::cli
