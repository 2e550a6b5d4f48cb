// Runs a shader on the interpreter and reports what it does wrong.
#pragma once

#include <memory>

#include "check/report.h"
#include "ir/abi.h"
#include "opt/options.h"

namespace weft::check {

class Checker {
 public:
  /// Takes a module as the reader left it. To have local variables named, read it with `keeps_variables`.
  Checker(ir::Module module, const opt::Options& options);
  ~Checker();

  /// Runs every workgroup on this thread, in the default floating-point environment. Safe to call from several.
  /// `addressable` is the memory that device addresses may reach; with none given, they are trusted.
  std::vector<Report> run(const abi::Launch& launch, std::span<const std::span<std::byte>> addressable = {}) const;

 private:
  struct Program;
  std::unique_ptr<const Program> program_;
};

/// For a driver: prints each report whose place is new to this process, and adds all to the log that WEFT_CHECK_LOG
/// names.
void publish(std::vector<Report> reports, const std::string& shader);

}  // namespace weft::check
