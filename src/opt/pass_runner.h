#pragma once

#include <algorithm>

#include "opt/options.h"

namespace weft::opt {

/// Runs passes on one module: times, shows, verifies or skips each, as the options ask.
class PassRunner {
 public:
  PassRunner(const ir::Module& module, const Options& options) : module_(module), options_(options) {}

  /// For a stage whose result is not IR.
  template <class Body>
  void time(std::string_view name, Body body) const {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = options_.observer != nullptr ? Clock::now() : Clock::time_point();
    body();
    if (options_.observer != nullptr) options_.observer->after_pass(name, module_, Clock::now() - start);
  }

  template <class Body>
  void run(std::string_view name, Body body) const {
    time(name, body);
    if (options_.verify) verify_after(name);
  }

  /// For a pass without which the result is still right.
  template <class Body>
  void run_unless_skipped(std::string_view name, Body body) const {
    if (std::ranges::find(options_.skip, name) == options_.skip.end()) run(name, body);
  }

 private:
  void verify_after(std::string_view name) const;

  const ir::Module& module_;
  const Options& options_;
};

}  // namespace weft::opt
