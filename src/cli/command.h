// A subcommand is one file, which registers itself:
//
//   class Greet : public Command {
//     void declare(Arguments& arguments) override { arguments.text("--name", "TEXT", name_, "Whom to greet"); }
//     int run() override { fmt::print("Hello, {}\n", name_); return kSuccess; }
//     std::string name_ = "world";
//   };
//   const Registration kGreet("greet", "Say hello", make_command<Greet>);
//
// To fail, throw (base/fail.h): main() prints the message and chooses the exit code.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/id.h"

namespace weft::cli {

enum ExitCode : int {
  kSuccess = 0,
  kFailure = 1,  ///< Bad, unsupported or oversized input, or a check that found something.
  kUsage = 2,
  kInternal = 3,
};

/// Declares what a subcommand takes, and keeps CLI11, which is slow to compile, in one file. `names` is like
/// "-o,--output", or "shader" for a positional argument. A variable that is not given keeps its value.
class Arguments {
 public:
  using Text = const std::string&;

  virtual ~Arguments() = default;
  virtual Arguments& flag(Text names, bool& value, Text help) = 0;
  virtual Arguments& text(Text names, Text placeholder, std::string& value, Text help) = 0;
  virtual Arguments& choice(Text names, const std::vector<std::string>& choices, std::string& value, Text help) = 0;
  virtual Arguments& number(Text names, u32 least, u32 most, u32& value, Text help) = 0;
  virtual Arguments& real(Text names, Text placeholder, double& value, Text help) = 0;
  /// An option that may be repeated, or all remaining positional arguments, those after "--" included.
  virtual Arguments& list(Text names, Text placeholder, std::vector<std::string>& values, Text help) = 0;

  /// Makes the last argument required.
  virtual Arguments& required() = 0;
  /// Lists the options that follow under a heading.
  virtual Arguments& heading(Text title) = 0;
  /// Ends the help with this text.
  virtual Arguments& footer(Text text) = 0;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// Returns the exit code.
  virtual int run() = 0;
};

template <class T>
std::unique_ptr<Command> make_command() {
  return std::make_unique<T>();
}

/// A name such as "rules prove" is a subcommand of the group "rules", which is registered with no `make`.
struct Registration {
  using Make = std::unique_ptr<Command> (*)();

  Registration(const char* name, const char* summary, Make make = nullptr) noexcept
      : name(name), summary(summary), make(make), next(std::exchange(first, this)) {}

  const char* name;
  const char* summary;
  Make make;
  const Registration* next;
  static inline const Registration* first = nullptr;
};

}  // namespace weft::cli
