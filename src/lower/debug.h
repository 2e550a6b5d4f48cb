// Printing and time limits, as passes over the bytes at abi::Launch::debug. No back end knows of either.
#pragma once

#include "ir/builder.h"
#include "opt/options.h"

namespace weft::lower {

bool has_prints(const ir::Function& function);

/// Replaces each `printf` by code that appends a record, or by nothing.
void lower_prints(ir::Module& module, const opt::Options& options);

/// Makes each loop watch DebugArea::stop. An invocation that sees it notes the loops that it is in, and returns.
void poll_in_loops(ir::Module& module, const opt::Options& options);

/// Starts as zeros. The records follow it.
struct DebugArea {
  static constexpr u32 kLoopSlots = 1024;
  static constexpr u32 kRecordBytes = 64 << 20;

  struct Loop {
    u32 trips;  ///< The most that a stopped invocation had begun, or 0 for a loop in which none was.
    ir::Location location;
  };

  alignas(64) u32 stop;
  alignas(64) u32 used_bytes;  ///< Counts records that did not fit too, but stops soon after the first.
  Loop loops[kLoopSlots];
};

/// One call of `printf`. Its arguments follow it.
struct PrintRecord {
  struct Argument {
    u64 bits;
    u32 type;
  };

  std::array<u32, 3> group;
  u32 local_index;
  ir::StringId format;
  u32 size;  ///< In bytes, with the arguments.
};

/// Builds accesses to the area. Each takes an offset from its start.
class DebugAccess {
 public:
  explicit DebugAccess(ir::Builder& builder) : b_(builder) {}

  ir::Value load(ir::Value offset);
  void store(ir::Value offset, ir::Value value);
  ir::Value atomic(ir::AtomicKind kind, ir::Value offset, ir::Value value);

 private:
  ir::Value base();

  ir::Builder& b_;
};

}  // namespace weft::lower
