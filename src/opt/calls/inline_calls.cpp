// Inlines from the top down, so that the work is in step with the output and its size is known beforehand.
#include <algorithm>

#include "base/fail.h"
#include "ir/call_graph.h"
#include "opt/rebuild.h"
#include "opt/structure.h"

namespace weft::opt {
namespace {

using namespace ir;

/// A smaller function gains more from its callers' constants than it costs in copies, unless those are very many.
constexpr u32 kLargeFunction = 48;
constexpr u32 kManyCopies = 256;  // in instructions

class InliningPlan {
 public:
  InliningPlan(const Module& module, Inlining inlining)
      : graph(module), new_ids(module.functions.size()), module_(module), sizes_(module.functions.size(), 1) {
    for (const FunctionId id : graph.callees_first()) {
      for_each_instruction(module.functions[id], [&](Value) { ++sizes_[id]; });
      for (const FunctionId callee : graph.callees(id)) sizes_[id] += new_ids[callee] ? 0 : sizes_[callee];
      if (sizes_[id] > kMaxInlinedInstructions)
        fail_limit("with its calls inlined, {} is past the limit of {} instructions", module.functions[id].name,
                   kMaxInlinedInstructions);
      if (id != module.entry && (inlining == Inlining::Everything || !is_worth_keeping(id))) continue;
      new_ids[id] = FunctionId(kept.size());
      kept.push_back(id);
    }
  }

  const CallGraph graph;
  Table<FunctionId, FunctionId> new_ids;  // of the functions that stay
  std::vector<FunctionId> kept;

 private:
  bool is_worth_keeping(FunctionId id) const {
    const Function& function = module_.functions[id];
    // A ref that crosses a call would pin its variable in memory.
    for (const Value param : function.params())
      if (function.type(param) == Type::Ref) return false;
    if (graph.call_count(id) == 1 || std::ranges::count(function.result_types, Type::Ref) != 0) return false;
    const u64 call_size = 2 + function.params().size() / 4 + function.result_types.size();
    return sizes_[id] > kLargeFunction ||
           (sizes_[id] > 2 * call_size && sizes_[id] * graph.call_count(id) > kManyCopies);
  }

  const Module& module_;
  Table<FunctionId, u64> sizes_;  // once the calls that go are inlined
};

class Inliner : public Rewriter {
 public:
  Inliner(const Function& source, Builder& builder, const Module& module, const InliningPlan& plan)
      : Rewriter(source, builder), module_(module), plan_(plan) {}

 private:
  void rewrite(Value value) override {
    const Inst& inst = in[value];
    if (inst.op != Op::Call) return copy(value);
    const FunctionId callee(inst.imm);
    const Function& body = module_.functions[callee];
    if (const FunctionId kept = plan_.new_ids[callee]) {
      const Inst call{.op = Op::Call, .flags = inst.flags, .imm = kept.index, .args = map(inst.args)};
      return bind(inst.results, b.emit_with_results(call, body.result_types));
    }
    const std::vector<Value> results = Inliner(body, b, module_, plan_).run_inline(map(inst.args));
    for (u32 i = 0; i < results.size(); ++i) bind(inst.results[i], results[i]);
  }

  const Module& module_;
  const InliningPlan& plan_;
};

}  // namespace

void inline_calls(Module& module, Inlining inlining) {
  const InliningPlan plan(module, inlining);
  for (const FunctionId id : plan.kept)
    if (!plan.graph.callees(id).empty()) rebuild<Inliner>(module.functions[id], {}, module, plan);
  Table<FunctionId, Function> functions;
  for (const FunctionId id : plan.kept) functions.add(std::move(module.functions[id]));
  module.functions = std::move(functions);
  module.entry = plan.new_ids[module.entry];
}

}  // namespace weft::opt
