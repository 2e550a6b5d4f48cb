// Runs the `weft` command as a user would: from a shell, in an empty folder.
#pragma once

#include <gtest/gtest.h>

#include <string>

namespace weft::cli {

struct Outcome {
  int code = 0;
  std::string out, err;
};

/// In a command line `weft` is the one just built, and $SOURCE is the top of the source tree.
class ShellTest : public testing::Test {
 protected:
  ShellTest();
  ~ShellTest() override;

  void write(const std::string& name, const std::string& bytes) const;
  /// Starting glslang takes far longer than a run, so tests that are not about GLSL compile it once, here.
  void write_spirv(const std::string& name, const std::string& glsl) const;
  /// `name` may be an absolute path.
  std::string read(const std::string& name) const;
  Outcome shell(const std::string& line) const;
  /// The standard output of a line that must succeed.
  std::string output(const std::string& line) const;
  /// The standard error of a line that must exit with `code`.
  std::string failure(const std::string& line, int code = 1) const;

 private:
  std::string folder_;
};

}  // namespace weft::cli

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
