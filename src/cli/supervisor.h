// Running another program in this one's place, or beneath it.
#pragma once

#include <string>
#include <vector>

namespace weft::cli {

/// Returns only on failure, with the code that a shell would give.
int become_program(std::vector<std::string> words);

struct ProgramEnd {
  int code = 0;    ///< As a shell would give it.
  int signal = 0;  ///< The one that ended it, if any.
  bool has_started = true;
};

/// Runs the program to its end, and passes on the signals that are sent to this process. It is killed if this is.
ProgramEnd wait_for_program(const std::vector<std::string>& words);

/// An empty file that other processes can add to, until the end of its scope.
class SharedLog {
 public:
  /// Names it in the environment's `variable`. Throws if there is nowhere to make it.
  explicit SharedLog(const char* variable);
  ~SharedLog();
  SharedLog(const SharedLog&) = delete;
  void operator=(const SharedLog&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace weft::cli
