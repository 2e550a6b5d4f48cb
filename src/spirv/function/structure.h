// Turns a function's graph of blocks into a flat plan of nested constructs.
//
// A block that a header declares (a merge or continue target), or that several edges reach, *follows* a construct
// that is opened at its dominator, and an edge to it exits that construct. Any other block goes where its one
// edge is. That covers fall-through, early exits and undeclared joins alike, and keeps the declared reconvergence.
#pragma once

#include "spirv/module/types.h"

namespace weft::spirv {

struct Plan {
  struct Step {
    enum class Kind : u8 {
      Nothing,
      Code,   ///< The instructions of `block`, but for its terminator.
      Leave,  ///< The terminator of `block`, which leaves the function.
      Phis,   ///< Gathers what the phis of `block` take on the edge from block `other`.
      Exit,   ///< `other` is the step that began the construct, for this and the next two.
      Repeat,
      End,
      Block,
      Loop,       ///< `block` is its header.
      If,         ///< On the condition of the terminator of `block`.
      IfBelow,    ///< On its selector, unsigned, being below `low`.
      IfBetween,  ///< On its selector being from `low` to `high`.
      Else,
    };

    Kind kind = Kind::Nothing;
    u32 block = kNone;  ///< In Index::blocks.
    u32 other = kNone;
    u32 scope = 0;  ///< Where the step stands. A step that begins a region is followed by one that stands in it.
    u64 low = 0, high = 0;
  };

  /// A region to be. They are numbered in the order that they begin, and the function's body is 0.
  struct Scope {
    u32 parent = 0;
    u32 end = kNone;  ///< Past the last scope within it.
  };

  std::vector<Step> steps;
  std::vector<Scope> scopes;

  bool encloses(u32 outer, u32 inner) const { return outer <= inner && inner < scopes[outer].end; }
};

/// Blocks that nothing reaches are left out.
Plan plan_function(Index& index, const Types& types, const FunctionInfo& function);

}  // namespace weft::spirv
