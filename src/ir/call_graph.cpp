#include "ir/call_graph.h"

#include <algorithm>

#include "base/fail.h"

namespace weft::ir {

CallGraph::CallGraph(const Module& module) : nodes_(module.functions.size()) { visit(module, module.entry, 0); }

void CallGraph::visit(const Module& module, FunctionId id, u32 depth) {
  const Function& function = module.functions[id];
  Node& node = nodes_[id];
  if (node.is_open) fail_invalid("the function '{}' is recursive, and a shader may not recurse", function.name);
  if (depth + node.height > kMaxCallDepth)
    fail_limit("calls nest deeper than the limit of {}, through '{}'", kMaxCallDepth, function.name);
  if (node.call_count++ != 0) return;

  for (const Value value : function.values())
    if (function[value].op == Op::Call) node.callees.emplace_back(function[value].imm);
  node.is_open = true;
  for (const FunctionId callee : node.callees) {
    visit(module, callee, depth + 1);
    node.height = std::max(node.height, nodes_[callee].height + 1);
  }
  node.is_open = false;
  callees_first_.push_back(id);
}

}  // namespace weft::ir
