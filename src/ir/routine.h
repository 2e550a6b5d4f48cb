// Routines: code that is compiled once and called, by address, from any number of kernels.
//
// A routine is a function `(bool is_active, arguments...) -> (results...)`. It runs for one vector of invocations,
// which it sees as a subgroup, with every lane on: where `is_active` is false the arguments are arbitrary bits, and
// nothing reads the results. Arguments and results are i32 or f32, and a uniform argument may be an i64. It reaches
// memory through `load_at` and the like, has no variables, and may call other routines. What an active lane gets must
// not depend on how many lanes there are.
#pragma once

#include <cstddef>

#include "ir/builder.h"

namespace weft::abi {

inline constexpr u32 kMaxRoutineValues = 16;  ///< Arguments; results too.

/// Where a call's values lie in the block of memory that the caller lends. Each has a slot of a word for each lane. A
/// uniform argument is at the start of its slot, and the mask is all ones in an active lane.
struct CallBlock {
  u32 lanes;
  u32 argument_count;

  constexpr u32 slot_bytes() const { return 4 * lanes; }
  static constexpr u32 mask() { return 0; }
  constexpr u32 argument(u32 index) const { return (1 + index) * slot_bytes(); }
  constexpr u32 result(u32 index) const { return argument(argument_count + index); }
};

/// The calls of many invocations, made at once. A routine's *batch twin* takes its uniform arguments, then the address
/// of some rows, and then a count of invocations, which is a multiple of kLanesAtOnce. A row has a word for each
/// invocation. The other arguments come first, then the results, and then rows for the twin's own use.
///
/// Its *mixed twin* serves invocations whose uniform arguments differ. It takes a further word, with a bit for each
/// such argument, or *key*, which is then the address of a row of its values.
struct Batch {
  static constexpr u32 kLanesAtOnce = 8;  ///< The twin's subgroup, on any CPU.
  static constexpr u32 kMostLanes = 256;
  /// A cache line more than a row needs, so that an invocation's words do not all fall in one set of the cache.
  static constexpr u32 kRowBytes = 4 * kMostLanes + 64;
  static constexpr u32 kWorkRows = 25;
};

/// What a call's address points to. compiler::Routine makes one.
struct Routine {
  static constexpr u32 kInterpretedLanes = 8;

  const void* code = nullptr;  ///< Takes a CallBlock of the CPU's own lane count.
  void (*interpret)(const Routine& routine, std::byte* block) = nullptr;
  const Routine* batch_twin = nullptr;
  const Routine* mixed_twin = nullptr;
};

}  // namespace weft::abi

namespace weft::ir {

/// `op` is CallRoutine or CallPure.
inline ValueRange call_routine(Builder& b, Op op, RoutineCall call, Value routine, Value mask, Args arguments,
                               std::span<const Type> result_types) {
  std::vector<Value> operands{routine, mask};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return b.emit_with_results({.op = op, .imm = to_imm(call), .args = operands}, result_types);
}

}  // namespace weft::ir
