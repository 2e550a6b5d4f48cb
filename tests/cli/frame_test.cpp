// What every subcommand shares: help, exit codes, loading shaders and writing files.
#include "shell.h"

namespace weft::cli {
namespace {

class Frame : public ShellTest {
 protected:
  Frame() { write("a.comp", "#version 450\nlayout(binding = 0) buffer B { int x; };\nvoid main() { x = VALUE; }\n"); }
};

TEST_F(Frame, HasHelpAndAVersion) {
  EXPECT_CONTAINS(output("weft --help"), "compile");
  EXPECT_CONTAINS(output("weft run --help"), "--buffer NAME=SOURCE");
  EXPECT_EQ(output("weft --version").substr(0, 5), "weft ");
}

TEST_F(Frame, MisuseExitsWithTwo) {
  EXPECT_CONTAINS(failure("weft", 2), "Subcommands");
  EXPECT_CONTAINS(failure("weft walk", 2), "walk");
  EXPECT_CONTAINS(failure("weft run", 2), "shader is required");
  EXPECT_CONTAINS(failure("weft run a.comp --threads 0", 2), "--threads");
}

TEST_F(Frame, TakesMacrosAndIncludes) {
  EXPECT_EQ(output("weft run -DVALUE=7 a.comp -b x=0"), "x = 7\n");
  write("my headers/value.glsl", "#define VALUE 9\n");
  write("b.comp", "#version 450\n#include \"value.glsl\"\n" + read("a.comp").substr(13));
  EXPECT_EQ(output("weft run b.comp -I 'my headers' -b x=0"), "x = 9\n");
}

TEST_F(Frame, NamesWhatIsWrongWithAShader) {
  EXPECT_CONTAINS(failure("weft run a.comp"), "a.comp:3");
  EXPECT_EQ(failure("weft run none.comp"), "weft: cannot read none.comp: No such file or directory\n");
  write("bad.IR", "function @f() {\n  nonsense\n}");
  EXPECT_EQ(failure("weft compile bad.IR"), "weft: bad.IR:2:3: expected an op, found `nonsense`\n");
  write("a.frag", "#version 450\nvoid main() {}");
  EXPECT_CONTAINS(failure("weft run a.frag"), "a.frag is not a compute shader");
}

TEST_F(Frame, TakesIrTextAsWindowsSavesIt) {
  output("weft compile a.comp -DVALUE=7 | sed '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' > 'a, b=c.IR'");
  EXPECT_EQ(output("weft run 'a, b=c.IR' -b x=0"), "x = 7\n");
  write("wide.ir", std::string("\xff\xfe/\0", 4));
  EXPECT_CONTAINS(failure("weft run wide.ir"), "wide.ir: the file is UTF-16");
}

TEST_F(Frame, AFailureLeavesTheOldFileWhole) {
  write("out.txt", "old");
  failure("weft run a.comp -b x=0 -o x=out.txt");
  const std::string fill = "weft run \"$SOURCE/examples/saxpy.comp\" -c 1 -b x=1 -b y=zeros:10000 -o y=out.txt";
  EXPECT_CONTAINS(failure("trap '' XFSZ; ulimit -f 1; " + fill), "cannot write out.txt: File too large");
  // The signal comes in the middle of the write, as an interrupt may.
  EXPECT_EQ(output("ulimit -c 0; (ulimit -f 1; exec " + fill + "); kill -l $?"), "XFSZ\n");
  EXPECT_EQ(read("out.txt"), "old");
  EXPECT_EQ(output("ls -A | grep -c tmp || true"), "0\n");
}

TEST_F(Frame, WritesThroughLinksAndToPipes) {
  const std::string run = "weft run a.comp -DVALUE=0x0a6968 -b x=0 ";
  EXPECT_EQ(output("touch real; chmod 640 real; ln -s real link; " + run + "-o x=link; stat -c '%a %s' real"),
            "640 4\n");
  EXPECT_EQ(output(run + "-o x=/dev/stdout | head -c 3"), "hi\n");
  EXPECT_EQ(output("echo old > log; " + run + "-o x=/dev/stdout >> log; head -c 7 log"), "old\nhi\n");
  EXPECT_CONTAINS(failure(run + "-o x=no/file"), "cannot write no/file: No such file or directory");
  EXPECT_CONTAINS(failure(run + ">/dev/full"), "No space left on device");
}

TEST_F(Frame, AddsToAFileThatTheShellHasOpenAndKeepsADanglingLink) {
  const std::string run = "weft run a.comp -DVALUE=0x0a216968 -b x=0 -o x=";
  for (const char* way : {"/dev/fd/1 >> log", "/dev/stderr 2>> log", "/proc/self/fd/5 5>> log", "log >> log"})
    EXPECT_EQ(output("echo old > log; " + run + way + "; cat log"), "old\nhi!\n") << way;
  EXPECT_EQ(output("mkdir d; ln -s real d/last; ln -s d/last link; " + run + "link; test -L link && cat d/real"),
            "hi!\n");
  EXPECT_CONTAINS(failure("ln -s loop loop; " + run + "loop"), "Too many levels of symbolic links");
}

TEST_F(Frame, NeverWritesOverASource) {
  write("value.h", "#define VALUE 1\n");
  const std::string source = "#version 450\n#include \"value.h\"\n" + read("a.comp").substr(13);
  write("a.comp", source);
  output("ln -s a.comp link; weft opt a.comp -o a.spv; weft opt a.spv -o a.spv; weft stats . --json -o old.json");
  for (const char* line :
       {"opt a.comp -o ./a.comp", "opt a.spv --text -o a.spv", "compile a.comp -o link", "compile a.comp -o value.h",
        "run link -b x=0 -o x=a.comp", "stats . -o a.comp", "stats . --against old.json -o old.json"})
    EXPECT_CONTAINS(failure(std::string("weft ") + line), "would replace the source") << line;
  EXPECT_EQ(read("a.comp"), source);
  EXPECT_CONTAINS(failure("weft run a.spv -b x=0 -o x=out.txt -o B=./out.txt"), "two outputs");
}

TEST_F(Frame, TheExamplesRunAsTheirCommentsSay) {
  const auto example = [&](const std::string& name) {
    return output("cd \"$SOURCE\"; sed -n 's|^//   ||p' examples/" + name + ".comp | sed s/1000000/1000/g | sh");
  };
  EXPECT_EQ(example("saxpy"), "y = [12, 24, 36]\n");
  EXPECT_EQ(example("sum"), "sums = [496, 1520, 2544, 3568]\n");
  EXPECT_EQ(example("primes"), "found.count = 168\nfound.largest = 997\n");
  EXPECT_EQ(example("collatz"), "6 takes 8 steps\nnumbers = [8, 16, 111]\n");
}

// A plain program cannot load a sanitized library.
using InstalledUnsanitized = ShellTest;

TEST_F(InstalledUnsanitized, PkgConfigGivesAProgramThatFindsTheLibrary) {
  write("main.cpp", "int main() {}");
  output("mkdir -p prefix/lib/pkgconfig && cp '" WEFT_FOLDER "/weft.pc' prefix/lib/pkgconfig && ln -s '" WEFT_FOLDER
         "'/libweft.so* prefix/lib && "
         "c++ main.cpp -Wl,--no-as-needed $(PKG_CONFIG_PATH=prefix/lib/pkgconfig pkg-config --libs weft) && ./a.out");
  EXPECT_CONTAINS(output("ldd a.out"), "prefix/lib");
}

}  // namespace
}  // namespace weft::cli
