// Runs a shader on the interpreter and reports what it does wrong.
#pragma once

#include <memory>

#include "check/surroundings.h"
#include "ir/abi.h"
#include "opt/options.h"

namespace weft::check {

class Checker {
 public:
  /// Takes a module as the reader left it. To have local variables named, read it with `keeps_variables`.
  Checker(ir::Module module, const opt::Options& options);
  ~Checker();

  /// Runs every workgroup on this thread, in the default floating-point environment. Safe to call from several.
  std::vector<Report> run(const abi::Launch& launch, const Surroundings& around = {}) const;

 private:
  struct Program;
  std::unique_ptr<const Program> program_;
};

/// A discarded fragment may run on as a helper. This shows the checker where, so that it is blamed for nothing more.
/// It takes a fragment shader whose calls have been inlined, before that is wrapped as a kernel.
void mark_discards(ir::Module& shader);

/// For a driver: prints each report whose place is new to this process, and adds all to the log that WEFT_CHECK_LOG
/// names.
void publish(const std::vector<Report>& reports);

}  // namespace weft::check
