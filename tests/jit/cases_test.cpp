// Patterns that other drivers and optimisers have got wrong. Each file in cases/ is one workgroup on one buffer of
// 256 words. Its `// in: WORDS` lines start the buffer, and its `// out@INDEX: WORDS` lines say what must be there
// after.
#include <filesystem>
#include <sstream>

#include "agreement.h"
#include "check/checker.h"
#include "glsl/compile.h"

namespace weft::test {
namespace {

const std::filesystem::path kCaseFolder = TEST_DIR "/cases";

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(kCaseFolder)) names.push_back(entry.path().stem());
  std::sort(names.begin(), names.end());
  return names;
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, GivesTheExpectedWords) {
  const std::string source = glsl::read_file(kCaseFolder / (GetParam() + ".comp"));
  std::vector<u32> words;
  std::vector<std::pair<u32, u32>> expected;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    const bool is_input = line.starts_with("// in:");
    if (!is_input && !line.starts_with("// out@")) continue;
    u32 index = is_input ? 0 : std::stoul(line.substr(line.find('@') + 1));
    std::istringstream numbers(line.substr(line.find(':') + 1));
    for (std::string number; numbers >> number;) {
      const u32 word = std::stoul(number, nullptr, 0);
      if (is_input) words.push_back(word);
      if (!is_input) expected.emplace_back(index++, word);
    }
  }
  ASSERT_FALSE(expected.empty());
  words.resize(256);

  const ir::Module module = from_glsl(source);
  with_launch(module, {.buffers = {words}}, [&](const abi::Launch& launch) {
    for (const check::Report& report : check::Checker(module, {}).run(launch)) ADD_FAILURE() << to_text(report);
  });
  for (const Engine engine : engines()) {
    const Buffer result = run(module, {.buffers = {words}}, engine)[0];
    for (const auto& [index, word] : expected)
      EXPECT_EQ(result[index], word) << "word " << index << " on " << name_of(engine);
  }
}

INSTANTIATE_TEST_SUITE_P(, Case, testing::ValuesIn(case_names()), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace weft::test
