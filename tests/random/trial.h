// Tries a program on each route against the unoptimised interpreter.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "recipe.h"

namespace weft::test {

struct Failure {
  std::string route;
  std::string kind;  ///< A difference, an error or a signal.
  std::string detail;
};

/// How many programs have given the right results on each route. A program that a route refuses is not counted.
using RouteCounts = std::map<std::string, u32>;

/// Runs in a child process, so that a crash or a hang is a failure like any other. Takes the routes whose
/// names end in `only_route`.
std::optional<Failure> try_program(const ir::Module& module, const Setting& setting, std::string_view only_route = {},
                                   RouteCounts* counts = nullptr);

/// A program as a file for regressions/: its setting in a comment, then its text.
std::string write_case(const ir::Module& module, const Setting& setting);
Setting setting_of_case(const std::string& text);

}  // namespace weft::test
