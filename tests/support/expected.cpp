#include "support/expected.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace weft::test {
namespace {

constexpr std::string_view kTitleMark = "//==", kPassesMark = "//passes:", kExpectMark = "//expect:";

struct StoredCase {
  std::string title, passes, input, expected;
};

struct CaseFile {
  std::string declarations;
  std::vector<StoredCase> cases;
};

CaseFile read_cases(const std::string& path) {
  CaseFile file;
  std::string* part = &file.declarations;
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kTitleMark)) {
      part = &file.cases.emplace_back(StoredCase{line}).input;
    } else if (!file.cases.empty() && line.starts_with(kPassesMark)) {
      file.cases.back().passes = line + '\n';
    } else if (!file.cases.empty() && line == kExpectMark) {
      part = &file.cases.back().expected;
    } else if (!line.empty()) {
      *part += line + '\n';
    }
  }
  return file;
}

std::vector<std::string> pass_names(const std::string& line) {
  std::istringstream words(line.substr(std::min(line.size(), kPassesMark.size())));
  return {std::istream_iterator<std::string>(words), {}};
}

std::string without_empty_lines(const std::string& text) {
  std::string kept;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    if (!line.empty()) kept += line + '\n';
  return kept;
}

}  // namespace

std::vector<std::string> case_files(const std::string& folder, const std::string& extension) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == extension) names.push_back(entry.path().stem());
  std::sort(names.begin(), names.end());
  return names;
}

void check_text_cases(const std::string& path, const std::function<std::string(const TextCase&)>& run) {
  const bool updates = std::getenv("WEFT_UPDATE_EXPECTED") != nullptr;
  const CaseFile file = read_cases(path);
  ASSERT_FALSE(file.cases.empty()) << path << " has no cases";
  std::ostringstream updated;
  updated << file.declarations;
  for (const StoredCase& stored : file.cases) {
    const std::string actual =
        without_empty_lines(run({stored.title, pass_names(stored.passes), file.declarations + stored.input}));
    EXPECT_EQ(updates ? actual : stored.expected, actual) << stored.title;
    updated << '\n' << stored.title << '\n' << stored.passes << stored.input << kExpectMark << '\n' << actual;
  }
  if (updates) std::ofstream(path) << updated.str();
}

}  // namespace weft::test
