#include "shell.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/run.h"

namespace weft::cli {

ShellTest::ShellTest() : folder_(testing::TempDir() + "weft test XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
}

ShellTest::~ShellTest() { std::filesystem::remove_all(folder_); }

void ShellTest::write(const std::string& name, const std::string& bytes) const {
  const std::filesystem::path path = std::filesystem::path(folder_) / name;
  create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

void ShellTest::write_spirv(const std::string& name, const std::string& glsl) const {
  const std::vector<u32> words = test::compile_glsl(glsl);
  write(name, {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(u32)});
}

std::string ShellTest::read(const std::string& name) const {
  return (std::stringstream() << std::ifstream(std::filesystem::path(folder_) / name, std::ios::binary).rdbuf()).str();
}

Outcome ShellTest::shell(const std::string& line) const {
  const std::string script = "ulimit -t 60; cd '" + folder_ +
                             "' && PATH='" WEFT_FOLDER "':$PATH SOURCE='" SOURCE_DIR "' && (" + line +
                             "\n) >.out 2>.err </dev/null";
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".err")};
}

std::string ShellTest::output(const std::string& line) const {
  const Outcome outcome = shell(line);
  EXPECT_EQ(outcome.code, 0) << line << "\n" << outcome.err;
  return outcome.out;
}

std::string ShellTest::failure(const std::string& line, int code) const {
  const Outcome outcome = shell(line);
  EXPECT_EQ(outcome.code, code) << line << "\n" << outcome.err;
  return outcome.err;
}

}  // namespace weft::cli
