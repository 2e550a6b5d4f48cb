// Runs the cases in *.ir. A file starts with declarations that all its cases share, and a case is:
//
//   //== What it shows
//   //passes: split simplify
//   INPUT
//   //expect:
//   EACH FUNCTION AFTERWARDS, or "// unchanged"
//
// With WEFT_UPDATE_EXPECTED=1 the expectations are rewritten, not checked.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "glsl/compile.h"
#include "ir/text.h"
#include "named_passes.h"

namespace weft::opt {
namespace {

struct FileCase {
  std::string title, passes, input, expected;
};

struct CaseFile {
  std::string declarations;
  std::vector<FileCase> cases;
};

CaseFile read_cases(const std::string& path) {
  CaseFile file;
  std::string* part = &file.declarations;
  std::istringstream lines(glsl::read_file(path));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("//==")) {
      part = &file.cases.emplace_back(FileCase{line}).input;
    } else if (line.starts_with("//passes:")) {
      file.cases.back().passes = line;
    } else if (line == "//expect:") {
      part = &file.cases.back().expected;
    } else if (!line.empty()) {
      *part += line + '\n';
    }
  }
  return file;
}

std::string print_functions(const ir::Module& module) {
  std::string text;
  for (const ir::FunctionId id : module.functions.ids()) text += print(module, id);
  return text;
}

std::string result_of(const CaseFile& file, const FileCase& test) {
  ir::Module module = ir::parse(file.declarations + test.input, test.title);
  const std::string before = print_functions(module);
  std::istringstream names(test.passes.substr(test.passes.find(':') + 1));
  for (std::string name; names >> name;) {
    const Pass* pass =
        std::find_if(std::begin(kNamedPasses), std::end(kNamedPasses), [&](const Pass& p) { return p.name == name; });
    if (pass == std::end(kNamedPasses)) throw std::runtime_error("there is no pass " + name);
    run_passes({pass, 1}, module, {.verify = true});
  }
  const std::string after = print_functions(module);
  return after == before ? "// unchanged\n" : after;
}

std::vector<std::string> case_files() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(TEST_DIR))
    if (entry.path().extension() == ".ir") names.push_back(entry.path().stem());
  std::sort(names.begin(), names.end());
  return names;
}

class PassFile : public testing::TestWithParam<std::string> {};

TEST_P(PassFile, GivesTheExpectedOutput) {
  const std::string path = TEST_DIR "/" + GetParam() + ".ir";
  const bool updates = std::getenv("WEFT_UPDATE_EXPECTED") != nullptr;
  const CaseFile file = read_cases(path);
  ASSERT_FALSE(file.cases.empty());
  std::string updated = file.declarations;
  for (const FileCase& test : file.cases) {
    const std::string actual = result_of(file, test);
    EXPECT_EQ(updates ? actual : test.expected, actual) << test.title;
    updated += '\n' + test.title + '\n' + test.passes + '\n' + test.input + "//expect:\n" + actual;
  }
  if (updates) std::ofstream(path) << updated;
}

INSTANTIATE_TEST_SUITE_P(, PassFile, testing::ValuesIn(case_files()), [](const auto& info) { return info.param; });

}  // namespace
}  // namespace weft::opt
