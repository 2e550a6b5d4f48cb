// Writing whole files. Errors name the path and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace weft {

/// What a path leads to, through any symbolic links, which stay as they are. "-" is standard output.
class OutputFile {
 public:
  /// Fails now if write() is sure to fail later.
  explicit OutputFile(std::string path);

  /// An ordinary file is replaced in one step: a failure leaves the old one whole, and no reader sees a part. A device,
  /// a pipe, or a file that this process was given open is added to.
  void write(std::string_view bytes) const;
  bool is_replaced() const { return kind_ == Kind::Ordinary; }

 private:
  enum class Kind { Ordinary, Special, Open };

  void follow_links();
  [[noreturn]] void fail(int error) const;

  std::string path_;
  std::filesystem::path target_;
  Kind kind_ = Kind::Ordinary;
  int descriptor_ = -1;  // of one that is open
};

}  // namespace weft
