// The outline of a random program. Every recipe builds a valid program with no races, so shrinking may cut anywhere.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "ir/module.h"

namespace weft::test {

struct Statement {
  enum class Kind : u8 {
    Alu,
    Index,
    Input,
    Own,
    Local,
    Atomic,
    Subgroup,
    ReadShared,
    WriteShared,
    Barrier,
    Pressure,
    // These have bodies.
    If,
    Block,
    Loop,
    Exit,
    Call,
  };

  Kind kind = Kind::Alu;
  u64 seed = 0;  ///< Decides everything else about it.
  std::array<std::vector<Statement>, 2> bodies;
};

/// How a program is run.
struct Setting {
  std::array<u32, 3> groups{1, 1, 1};
  u32 subgroup_size = 8;
  u32 threads = 1;
  bool is_robust = false;    ///< May read out of bounds.
  bool is_portable = false;  ///< Uses no result that SPIR-V leaves undefined.
};

struct Recipe {
  u64 seed = 0;
  std::array<u32, 3> local_size{1, 1, 1};
  Setting setting;
  bool has_barriers = false;
  bool has_every_type = false;  ///< Or else only 32-bit ones.
  std::vector<Statement> body;
};

// A read-only buffer has kInputLength elements, and any other has kOwnLength for each invocation.
inline constexpr u32 kInputLength = 2048;
inline constexpr u32 kOwnLength = 4;

Recipe random_recipe(u64 seed);
ir::Module build(const Recipe& recipe);

/// Cuts `recipe` down until no one cut leaves it failing.
Recipe shrink(Recipe recipe, const std::function<bool(const Recipe&)>& fails);

}  // namespace weft::test
