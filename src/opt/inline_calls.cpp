// Inlines from the top down, so that the work is in step with the output and its size is known beforehand.
#include <algorithm>

#include "ir/fail.h"
#include "opt/rebuild.h"
#include "opt/structure.h"

namespace weft::opt {
namespace {

using namespace ir;

/// A smaller function gains more from its callers' constants than it costs in copies.
constexpr u32 kLargeFunction = 48;

class CallGraph {
 public:
  struct Node {
    std::vector<FunctionId> callees;  // one for each call
    u32 call_count = 0;
    u32 height = 0;  // of the calls beneath it
    u64 size = 1;    // once those are inlined
    bool is_open = false;
    FunctionId new_id;  // of a function that stays
  };

  CallGraph(const Module& module, Inlining inlining) : module_(module), nodes_(module.functions.size()) {
    visit(module.entry, 0);
    for (const FunctionId id : callees_first_) {
      Node& node = nodes_[id];
      for (const FunctionId callee : node.callees) node.size += nodes_[callee].new_id ? 0 : nodes_[callee].size;
      if (node.size > kMaxInlinedInstructions)
        fail_limit("with its calls inlined, {} is past the limit of {} instructions", module.functions[id].name,
                   kMaxInlinedInstructions);
      if (id != module.entry && (inlining == Inlining::Everything || !is_worth_keeping(id))) continue;
      node.new_id = FunctionId(kept_.size());
      kept_.push_back(id);
    }
  }

  const Node& operator[](FunctionId id) const { return nodes_[id]; }
  std::span<const FunctionId> kept() const { return kept_; }

 private:
  void visit(FunctionId id, u32 depth) {
    const Function& function = module_.functions[id];
    Node& node = nodes_[id];
    if (node.is_open) fail_invalid("{} calls itself, and a shader may not recurse", function.name);
    if (depth + node.height > kMaxCallDepth)
      fail_limit("calls through {} nest deeper than the limit of {}", function.name, kMaxCallDepth);
    if (node.call_count++ != 0) return;

    for_each_instruction(function, [&](Value value) {
      ++node.size;
      if (function[value].op == Op::Call) node.callees.emplace_back(function[value].imm);
    });
    node.is_open = true;
    for (const FunctionId callee : node.callees) {
      visit(callee, depth + 1);
      node.height = std::max(node.height, nodes_[callee].height + 1);
    }
    node.is_open = false;
    callees_first_.push_back(id);
  }

  bool is_worth_keeping(FunctionId id) const {
    const Function& function = module_.functions[id];
    // A ref that crosses a call would pin its variable in memory.
    for (const Value param : function.params())
      if (function.type(param) == Type::Ref) return false;
    return nodes_[id].call_count > 1 && nodes_[id].size > kLargeFunction &&
           std::count(function.result_types.begin(), function.result_types.end(), Type::Ref) == 0;
  }

  const Module& module_;
  Table<FunctionId, Node> nodes_;
  std::vector<FunctionId> callees_first_, kept_;
};

class Inliner : public Rewriter {
 public:
  Inliner(const Function& source, Builder& builder, const Module& module, const CallGraph& graph)
      : Rewriter(source, builder), module_(module), graph_(graph) {}

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (inst.op != Op::Call) return copy(value);
    const FunctionId callee(inst.imm);
    const Function& body = module_.functions[callee];
    if (const FunctionId kept = graph_[callee].new_id) {
      const Inst call{.op = Op::Call, .flags = inst.flags, .imm = kept.index, .args = map(inst.args)};
      return bind(inst.results, b.emit_with_results(call, body.result_types));
    }
    const std::vector<Value> results = Inliner(body, b, module_, graph_).run_inline(map(inst.args));
    for (u32 i = 0; i < results.size(); ++i) bind(inst.results[i], results[i]);
  }

  const Module& module_;
  const CallGraph& graph_;
};

}  // namespace

void inline_calls(Module& module, Inlining inlining) {
  const CallGraph graph(module, inlining);
  for (const FunctionId id : graph.kept())
    if (!graph[id].callees.empty()) rebuild<Inliner>(module.functions[id], {}, module, graph);
  Table<FunctionId, Function> functions;
  for (const FunctionId id : graph.kept()) functions.add(std::move(module.functions[id]));
  module.functions = std::move(functions);
  module.entry = graph[module.entry].new_id;
}

}  // namespace weft::opt
