// The IR as text. docs/ir.md describes the form.
#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"

namespace weft::ir {

/// A message to print under an instruction.
struct Remark {
  Value value;
  std::string text;
};

/// Printing copes with IR that would not verify.
std::string print(const Module& module);
std::string print(const Module& module, FunctionId function, std::span<const Remark> remarks = {});
/// Without its module, a function names variables, types and callees by number.
std::string print(const Function& function);

/// Builds exactly what is written, with no folding, and verifies it. Syntax errors start "NAME:LINE:COLUMN: ".
Module parse(std::string_view text, std::string_view name = "<text>");

}  // namespace weft::ir
