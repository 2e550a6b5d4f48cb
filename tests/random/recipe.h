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
    Idiom,
    Index,
    Local,
    Pressure,
    Input,
    Own,
    OwnAtomic,
    Temporary,
    Walk,
    Sample,
    OwnTexel,
    Subgroup,
    Tally,
    ReadCommon,
    Barrier,
    SubgroupExchange,
    LookBack,
    // These have bodies.
    If,
    Block,
    Loop,
    Exit,
    Call,
    Phase,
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
  bool guards_start = false;          ///< Unmapped memory lies just before each buffer, and not just after it.
  bool is_robust = false;             ///< May go out of bounds.
  bool trusts_inner_indices = false;  ///< But only those of a buffer.
  bool is_portable = false;           ///< Uses no result that SPIR-V leaves undefined, no pointer and no image.
  std::string skipped = "nothing";    ///< An optional pass.
};

/// What ties a workgroup's invocations together. Each allows what those before it do.
enum class Coupling : u8 {
  Seamless,  ///< Nothing, and they cannot even tell where one workgroup meets the next.
  None,
  Loose,  ///< Shared memory, subgroup ops and atomics.
  Barriers,
};

struct Recipe {
  u64 seed = 0;
  std::array<u32, 3> local_size{1, 1, 1};
  Setting setting;
  Coupling coupling = Coupling::None;
  bool has_every_type = false;    ///< Or else only 32-bit ones.
  bool hides_uniformity = false;  ///< Some uniform conditions look varying.
  std::vector<Statement> body;
};

// A read-only buffer has kInputLength records, and any other has kOwnLength for each invocation.
inline constexpr u32 kInputLength = 1000;
inline constexpr u32 kOwnLength = 5;
inline constexpr u32 kDescriptorCount = 3;  ///< In an array of buffers.
inline constexpr u32 kPushLength = 64;      ///< Each word of the push constants holds its own index.

Recipe random_recipe(u64 seed);
ir::Module build(const Recipe& recipe);

/// Cuts `recipe` down until no one cut leaves it failing.
Recipe shrink(Recipe recipe, const std::function<bool(const Recipe&)>& fails);

}  // namespace weft::test
