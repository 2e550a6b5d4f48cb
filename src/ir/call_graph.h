#pragma once

#include "ir/module.h"

namespace weft::ir {

inline constexpr u32 kMaxCallDepth = 256;

/// Who calls whom, from the entry point down. Making one refuses recursion, and chains of calls past the limit.
class CallGraph {
 public:
  explicit CallGraph(const Module& module);

  /// One for each call.
  std::span<const FunctionId> callees(FunctionId id) const { return nodes_[id].callees; }
  /// The entry point counts as called once.
  u32 call_count(FunctionId id) const { return nodes_[id].call_count; }
  /// The functions that can be reached, each after all that it calls.
  std::span<const FunctionId> callees_first() const { return callees_first_; }

 private:
  struct Node {
    std::vector<FunctionId> callees;
    u32 call_count = 0;
    u32 height = 0;  // of the calls beneath it
    bool is_open = false;
  };

  void visit(const Module& module, FunctionId id, u32 depth);

  Table<FunctionId, Node> nodes_;
  std::vector<FunctionId> callees_first_;
};

}  // namespace weft::ir
