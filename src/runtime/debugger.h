// The host's side of printing and time limits: see opt/debug.h for the shader's.
#pragma once

#include <functional>
#include <memory>

#include "ir/abi.h"
#include "opt/options.h"

namespace weft::runtime {

/// Prints, with WEFT_PRINT_ONLY's filter and WEFT_TIMEOUT's limit.
opt::DebugOptions default_debug_options();

/// Reads "X", "X,Y" or "X,Y,Z". `source` names the flag or the variable in an error.
std::array<u32, 3> parse_invocation(std::string_view source, std::string_view text);

/// Safe to share between threads: each dispatch has an area of its own.
class Debugger {
 public:
  /// None for a kernel that neither prints nor has a time limit.
  static std::unique_ptr<const Debugger> make(const ir::Module& module, const opt::DebugOptions& options);
  Debugger(const ir::Module& module, double timeout_seconds);

  /// Calls `dispatch` on a copy of `launch` that has an area, and then prints to standard output what the shader
  /// printed. Throws Error::Kind::Limit if the time ran out.
  void watch(const abi::Launch& launch, const std::function<void(const abi::Launch&)>& dispatch) const;

  /// For `dispatch` to call before it starts more workgroups. Once the time has run out it throws, to watch().
  static void check_time(const abi::Launch& launch);

 private:
  void print_records(const std::byte* area) const;
  [[noreturn]] void fail_timeout(const std::byte* area) const;
  std::string place_of(ir::Location location) const;

  ir::Module source_;  // its strings and locations alone
  double timeout_seconds_;
};

}  // namespace weft::runtime
