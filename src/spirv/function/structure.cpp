#include "spirv/function/structure.h"

#include <algorithm>

namespace weft::spirv {
namespace {

constexpr u32 kMaxPlanDepth = 1000;
constexpr size_t kCasesInAChain = 3;  // more are split by a search tree

using StepKind = Plan::Step::Kind;

/// Blocks are numbered within the function here.
class Planner {
 public:
  Planner(Index& index, const Types& types, const FunctionInfo& function)
      : index_(index), types_(types), first_block_(function.first_block), nodes_(function.block_count) {}

  Plan run() && {
    require(!nodes_.empty(), "a function has no body");
    edges_.reserve(2 * nodes_.size());
    plan_.steps.reserve(4 * nodes_.size());
    plan_.scopes.reserve(nodes_.size());
    find_followers(reverse_postorder());
    plan_.scopes.emplace_back();
    sequence(0);
    number_scopes();
    return std::move(plan_);
  }

 private:
  struct Edge {
    u32 target;
    u64 low, high;  // of a switch's case
  };

  struct Node {
    u32 first_edge = kNone, edge_count = 0;  // a switch's default is first
    u32 merge = kNone, continue_target = kNone;
    u32 order = kNone;
    u32 dominator = kNone;
    bool is_declared = false, is_follower = false;
    u32 first_follower = kNone, next_follower = kNone;  // the outermost first
    u32 label = kNone;                                  // the open step that an edge to this block exits
    u32 loop = kNone;                                   // the open step that a back edge repeats
    u32 exit_count = 0;
  };

  const BlockInfo& info(u32 block) const { return index_.blocks[first_block_ + block]; }
  std::span<const Edge> edges(u32 block) const {
    return std::span(edges_).subspan(nodes_[block].first_edge, nodes_[block].edge_count);
  }
  bool is_loop(u32 block) const { return nodes_[block].continue_target != kNone; }

  u32 block_named(u32 id) const {
    const Definition& label = index_[id];
    if (label.opcode() != spv::OpLabel || label.entry - first_block_ >= nodes_.size())
      fail_invalid("%{} is not a block of this function", id);
    require(label.entry != first_block_, "a branch leads to the function's first block");
    return label.entry - first_block_;
  }

  void read_edges(u32 block) {
    Node& node = nodes_[block];
    if (const Instruction merge = index_.current = info(block).merge) {
      node.merge = block_named(merge[1]);
      if (merge.opcode() == spv::OpLoopMerge) node.continue_target = block_named(merge[2]);
    }
    const Instruction in = index_.current = info(block).terminator;
    node.first_edge = static_cast<u32>(edges_.size());
    if (in.opcode() == spv::OpBranch) edges_.push_back({block_named(in[1])});
    if (in.opcode() == spv::OpBranchConditional || in.opcode() == spv::OpSwitch) edges_.push_back({block_named(in[2])});
    if (in.opcode() == spv::OpBranchConditional && in[3] != in[2]) edges_.push_back({block_named(in[3])});
    if (in.opcode() == spv::OpSwitch) read_cases(in);
    node.edge_count = static_cast<u32>(edges_.size()) - node.first_edge;
  }

  /// Sorts the cases, joins neighbours that have one target, and drops those that go to the default.
  void read_cases(Instruction in) {
    const TypeInfo& selector = types_.of(index_[in[1]]);
    require(selector.is(spv::OpTypeInt), "a switch's selector is not an integer");
    const u32 width = selector.scalar == ir::Type::I64 ? 2 : 1;
    std::vector<Edge> cases;
    for (u32 at = 3; at < in.size(); at += width + 1) {
      const u64 value = width == 2 ? in[at] | u64{in[at + 1]} << 32 : in[at] & ir::all_ones(selector.scalar);
      if (in[at + width] != in[2]) cases.push_back({block_named(in[at + width]), value, value});
    }
    std::ranges::sort(cases, {}, &Edge::low);
    const size_t first = edges_.size();
    for (const Edge& next : cases) {
      Edge* const last = edges_.size() > first ? &edges_.back() : nullptr;
      require(last == nullptr || last->high != next.low, "a switch has two cases for one value");
      if (last != nullptr && last->target == next.target && last->high + 1 == next.low) {
        ++last->high;
      } else {
        edges_.push_back(next);
      }
    }
  }

  /// Visiting a header's merge first, and then its continue target, puts them after its body.
  std::vector<u32> reverse_postorder() {
    std::vector<u32> order;
    std::vector<std::pair<u32, u32>> stack;  // a block, and how many of its successors have been tried
    order.reserve(nodes_.size());
    stack.reserve(nodes_.size());
    const auto visit = [&](u32 block) {
      if (block == kNone || nodes_[block].first_edge != kNone) return;
      read_edges(block);
      stack.emplace_back(block, 0);
    };
    for (visit(0); !stack.empty();) {
      const u32 block = stack.back().first;
      const u32 tried = stack.back().second++;
      const Node& node = nodes_[block];
      if (tried < 2 + node.edge_count) {
        visit(tried == 0 ? node.merge : tried == 1 ? node.continue_target : edges(block)[tried - 2].target);
      } else {
        order.push_back(block);
        stack.pop_back();
      }
    }
    std::ranges::reverse(order);
    for (u32 i = 0; i < order.size(); ++i) nodes_[order[i]].order = i;
    return order;
  }

  void find_followers(const std::vector<u32>& order) {
    for (const u32 block : order) {
      Node& node = nodes_[block];
      if (node.is_follower) node.next_follower = std::exchange(nodes_[node.dominator].first_follower, block);
      for (const u32 declared : {node.merge, node.continue_target})
        if (declared != kNone) add_edge(block, declared, true);
      for (const Edge& edge : edges(block)) add_edge(block, edge.target, false);
    }
  }

  void add_edge(u32 from, u32 to, bool declares) {
    Node& target = nodes_[to];
    if (target.order <= nodes_[from].order || target.is_declared) return;
    if (target.dominator == kNone) {
      target.dominator = from;
      target.is_declared = target.is_follower = declares;
      return;
    }
    target.is_follower = true;
    while (from != target.dominator) {
      index_.spend(1);
      u32& later = nodes_[from].order > nodes_[target.dominator].order ? from : target.dominator;
      later = nodes_[later].dominator;
    }
  }

  u32 add(StepKind kind, u32 block = kNone, u32 other = kNone, Edge range = {}) {
    plan_.steps.push_back({kind, block == kNone ? kNone : first_block_ + block, other, 0, range.low, range.high});
    return static_cast<u32>(plan_.steps.size() - 1);
  }

  u32 begin(StepKind kind, u32 block, u32 follower = kNone, Edge range = {}) {
    if (open_.size() >= kMaxPlanDepth) fail_limit("control flow nests deeper than the limit of {}", kMaxPlanDepth);
    const u32 step = add(kind, block, kNone, range);
    if (follower != kNone) nodes_[follower].label = step;
    open_.emplace_back(step, follower);
    return step;
  }

  /// Ends the innermost construct, and gives its follower if anything reaches that.
  u32 end() {
    const auto [step, follower] = open_.back();
    open_.pop_back();
    const u32 exit_count = follower != kNone ? nodes_[follower].exit_count : 0;
    const bool ends_in_exit = plan_.steps.back().kind == StepKind::Exit && plan_.steps.back().other == step;
    if (plan_.steps[step].kind == StepKind::Block && exit_count == u32{ends_in_exit}) {
      plan_.steps[step].kind = StepKind::Nothing;
      if (ends_in_exit) plan_.steps.pop_back();
    } else {
      add(StepKind::End, kNone, step);
    }
    if (follower != kNone) nodes_[follower].label = kNone;
    return exit_count != 0 ? follower : kNone;
  }

  void sequence(u32 block) {
    while (block != kNone) block = place(block);
  }

  /// Plans a block and the constructs that it heads. Gives the block that comes next in the same region.
  u32 place(u32 block) {
    Node& node = nodes_[block];
    const size_t depth = open_.size();
    u32 merge = node.merge != kNone && nodes_[node.merge].dominator == block ? node.merge : kNone;
    if (is_loop(block)) node.loop = begin(StepKind::Loop, block, merge);
    add(StepKind::Code, block);

    const bool is_plain_if = !is_loop(block) && merge != kNone && node.first_follower == merge &&
                             nodes_[merge].next_follower == kNone && node.edge_count == 2 &&
                             info(block).terminator.opcode() == spv::OpBranchConditional;
    if (is_plain_if) return both_ways(block, merge);
    if (!is_loop(block)) merge = kNone;
    for (u32 follower = node.first_follower; follower != kNone; follower = nodes_[follower].next_follower)
      if (follower != merge) begin(StepKind::Block, block, follower);

    u32 next = branch(block);
    while (open_.size() > depth) {
      sequence(next);
      next = end();
    }
    node.loop = kNone;
    return next;
  }

  u32 branch(u32 block) {
    const std::span<const Edge> out = edges(block);
    if (out.empty()) {
      add(StepKind::Leave, block);
      return kNone;
    }
    if (out.size() == 1 || info(block).terminator.opcode() == spv::OpSwitch) {
      search_cases(block, out.subspan(1));
      return follow(block, out[0].target);
    }
    const u32 yes = out[0].target;
    const u32 no = out[1].target;
    if (!is_jump(block, yes) && !is_jump(block, no)) return both_ways(block, kNone);
    // The way that jumps furthest becomes a guard, and the other carries on in this region.
    const bool guards_no = !is_jump(block, yes) || (is_jump(block, no) && nodes_[no].order > nodes_[yes].order);
    begin(StepKind::If, block);
    if (guards_no) add(StepKind::Else);
    follow(block, guards_no ? no : yes);
    end();
    return follow(block, guards_no ? yes : no);
  }

  u32 both_ways(u32 block, u32 merge) {
    begin(StepKind::If, block, merge);
    sequence(follow(block, edges(block)[0].target));
    add(StepKind::Else);
    sequence(follow(block, edges(block)[1].target));
    return end();
  }

  /// A selector that matches no case comes out at the end, where the default is.
  void search_cases(u32 block, std::span<const Edge> cases) {
    if (cases.size() > kCasesInAChain) {
      const size_t half = cases.size() / 2;
      begin(StepKind::IfBelow, block, kNone, cases[half]);
      search_cases(block, cases.first(half));
      add(StepKind::Else);
      search_cases(block, cases.subspan(half));
      end();
      return;
    }
    for (const Edge& edge : cases) {
      begin(StepKind::IfBetween, block, kNone, edge);
      sequence(follow(block, edge.target));
      end();
    }
  }

  bool is_back_edge(u32 from, u32 to) const { return nodes_[to].order <= nodes_[from].order; }
  bool is_jump(u32 from, u32 to) const { return is_back_edge(from, to) || nodes_[to].is_follower; }

  /// Takes an edge. Gives its target if that is to be placed here.
  u32 follow(u32 from, u32 to) {
    if (info(to).has_phis) add(StepKind::Phis, to, first_block_ + from);
    if (!is_jump(from, to)) return to;
    const bool repeats = is_back_edge(from, to);
    const u32 step = repeats ? nodes_[to].loop : nodes_[to].label;
    if (step == kNone) {
      index_.current = info(from).terminator;
      fail_invalid("the branch from %{} to %{} is not structured", info(from).id, info(to).id);
    }
    nodes_[to].exit_count += !repeats;
    add(repeats ? StepKind::Repeat : StepKind::Exit, kNone, step);
    return kNone;
  }

  void number_scopes() {
    u32 scope = 0;
    for (Plan::Step& step : plan_.steps) {
      if (step.kind == StepKind::End || step.kind == StepKind::Else) {
        plan_.scopes[scope].end = static_cast<u32>(plan_.scopes.size());
        scope = plan_.scopes[scope].parent;
      }
      step.scope = scope;
      if (step.kind < StepKind::Block) continue;
      plan_.scopes.push_back({.parent = scope});
      scope = static_cast<u32>(plan_.scopes.size() - 1);
    }
  }

  Index& index_;
  const Types& types_;
  const u32 first_block_;
  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
  std::vector<std::pair<u32, u32>> open_;  // each construct's first step and its follower
  Plan plan_;
};

}  // namespace

Plan plan_function(Index& index, const Types& types, const FunctionInfo& function) {
  return Planner(index, types, function).run();
}

}  // namespace weft::spirv
