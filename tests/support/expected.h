// Text tests: files that show what goes into a step of the compiler and what comes out.
//
// A file starts with declarations that all its cases share, and a case is:
//
//   //== What it shows
//   //passes: split simplify      (optional)
//   INPUT
//   //expect:
//   OUTPUT
//
// With WEFT_UPDATE_EXPECTED=1 the outputs are rewritten, not checked.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace weft::test {

struct TextCase {
  std::string title;
  std::vector<std::string> passes;
  std::string input;  ///< The file's declarations, then the case's own lines.
};

/// The names, without their extension, of a folder's files that end in `extension`, in order.
std::vector<std::string> case_files(const std::string& folder, const std::string& extension = ".ir");

/// Fails the running test unless `run` gives each case's output. Empty lines do not count.
void check_text_cases(const std::string& path, const std::function<std::string(const TextCase&)>& run);

}  // namespace weft::test
