#include "rules/matcher.h"

#include <algorithm>
#include <cmath>

#include "rules/table.h"

namespace weft::rules {
namespace {

u16 shape_of_constant(const RuleTable& table, const ir::Inst& constant) {
  const auto key = std::pair(constant.imm, constant.type);
  const auto found = std::partition_point(table.literals.begin(), table.literals.end(),
                                          [&](const LiteralShape& it) { return std::pair(it.bits, it.type) < key; });
  return found != table.literals.end() && std::pair(found->bits, found->type) == key ? found->shape : kConstantShape;
}

}  // namespace

/// Tries candidates on one op. The automaton has already checked their ops, constants and literals.
class Matcher::Attempt {
 public:
  Attempt(Matcher& matcher, ir::Builder& builder, const ir::Inst& root)
      : matcher_(matcher), table_(*matcher.options_.table), builder_(builder), root_(root) {}

  [[gnu::always_inline]] bool applies(const Candidate& candidate) {
    if (!find_values(table_.steps.subspan(candidate.first_step, candidate.step_count))) return false;
    rule_ = &table_.rules[candidate.rule];
    nodes_ = table_.nodes.subspan(rule_->first_node, rule_->node_count);
    return choose_typing() && check_conditions() && check_flags() && can_make();
  }

  ir::Value make_result() {
    for (u32 i = rule_->conditions_end; i < nodes_.size(); ++i)
      if (nodes_[i].is(kIsConstant)) bits_[i] = compute_constant(nodes_[i]);
    if (!matcher_.uses_.empty()) move_uses();
    for (u32 i = rule_->root + 1; i < nodes_.size(); ++i)
      if (nodes_[i].is(kIsMade)) values_[i] = make(i).index;
    return value(rule_->result);
  }

 private:
  ir::Value value(u32 node) const { return ir::Value(values_[node]); }
  u32& uses(u32 node) { return matcher_.uses_.grow_to(value(node)); }
  ir::Type type(const Node& node) const { return type_at(typing_, node.type); }

  bool find_values(std::span<const Step> steps) {
    insts_[steps[0].parent] = &root_;
    for (const Step step : steps) {
      const ir::Value operand = insts_[step.parent]->args[step.operand];
      if (step.test == Step::kIsSame && value(step.node) != operand) return false;
      values_[step.node] = operand.index;
      insts_[step.node] = &builder_[operand];
      bits_[step.node] = insts_[step.node]->imm;
      if (step.test == Step::kIsUsedOnce && uses(step.node) != 1) return false;
    }
    return true;
  }

  bool check_flags() {
    ir::Flags liberties = ir::kAllLiberties, seen = 0;
    bool has_floats = false;
    is_relaxed_ = (root_.flags & ir::kRelaxed) != 0 && ir::is_float(root_.type);
    for (u32 i = 0; i <= rule_->root; ++i) {
      const Node& node = nodes_[i];
      if (node.kind != Kind::Op || !(ir::is_float(type(node)) || ir::is_float(type(nodes_[node.operand()])))) continue;
      has_floats = true;
      liberties &= insts_[i]->flags;
      seen |= insts_[i]->flags;
      is_relaxed_ &= (insts_[i]->flags & ir::kRelaxed) != 0;
    }
    flags_ = !has_floats ? ir::Flags{0} : (seen & ir::kPrecise) != 0 ? ir::Flags{ir::kPrecise} : liberties;
    return (rule_->liberties & ~flags_) == 0;
  }

  bool choose_typing() {
    Typing found = 0, fixed = 0, clashes = 0;
    for (u32 i = 0; i <= rule_->root; ++i) {
      const Typing own = typing_of(nodes_[i].type, insts_[i]->type), place = Typing{15} << 4 * nodes_[i].type;
      clashes |= (found ^ own) & fixed & place;
      found |= own;
      fixed |= place;
    }
    for (const Typing typing : table_.typings.subspan(rule_->first_typing, rule_->typing_count)) {
      if ((typing & fixed) != found) continue;
      typing_ = typing;
      return clashes == 0;
    }
    return false;
  }

  u64 compute_constant(const Node& node) {
    if (node.kind != Kind::Fact) return compute(nodes_, node, typing_, bits_.data());
    return read_fact(matcher_.facts_.of(builder_.function(), value(node.operand())), node.fact(), type(node));
  }

  bool check_conditions() {
    for (u32 i = rule_->root + 1; i < rule_->conditions_end; ++i) {
      bits_[i] = compute_constant(nodes_[i]);
      if (nodes_[i].is(kIsCondition) && bits_[i] == 0) return false;
    }
    return true;
  }

  bool can_make() const {
    const ir::OpSet& lowered = builder_.function().lowered;
    return lowered.empty() || std::none_of(nodes_.begin() + rule_->root + 1, nodes_.end(), [&](const Node& node) {
             if (!node.is(kIsMade)) return false;
             if (node.is(kIsConstant)) return lowered.contains(ir::Op::Const, ir::Type::Void, type(node));
             return lowered.contains(node.op(), type(nodes_[node.operand()]), type(node));
           });
  }

  // The ops that are made gain uses of the pattern's values, and those that die give theirs up.
  void move_uses() {
    for (const Node& node : nodes_.subspan(rule_->root + 1))
      if (node.is(kIsMade) && !node.is(kIsConstant)) count_operands(node, 1);
    for (u32 i = rule_->root + 1; i-- != 0;) {
      const bool dies = i == rule_->root || (i != rule_->result && nodes_[i].kind == Kind::Op && uses(i) == 0);
      if (dies) count_operands(nodes_[i], -1);
    }
  }

  // A count of zero is unknown, and stays so.
  void count_operands(const Node& user, int change) {
    for (u32 i = 0; i < user.arity(); ++i)
      if (user.args[i] < rule_->root && uses(user.args[i]) != 0) uses(user.args[i]) += change;
  }

  /// A rule may make an integer, or a constant, that 16 bits cannot hold.
  bool fit_halves(ir::Args operands) const {
    return std::ranges::all_of(operands, [&](ir::Value operand) {
      const ir::Inst& inst = builder_[operand];
      if (inst.op != ir::Op::Const || inst.type != ir::Type::F32) return !ir::is_int(inst.type);
      const double size = std::abs(ir::float_value(inst.type, inst.imm));
      return size == 0 || (size >= 0x1p-14 && size <= 0x1p14);
    });
  }

  ir::Value make(u32 index) {
    const Node& node = nodes_[index];
    if (node.is(kIsConstant)) return builder_.constant(type(node), bits_[index]);
    std::array<ir::Value, 4> args;
    for (u32 i = 0; i < node.arity(); ++i) args[i] = value(node.args[i]);
    const ir::Args operands(args.data(), node.arity());
    const ir::Flags relaxed = is_relaxed_ && type(node) == ir::Type::F32 && fit_halves(operands) ? ir::kRelaxed : 0;
    const ir::Value made = builder_.emit(node.op(), type(node), operands, 0, flags_ | relaxed);
    if (index != rule_->result) matcher_.add_uses(made, 1);
    return made;
  }

  Matcher& matcher_;
  const RuleTable& table_;
  ir::Builder& builder_;
  const ir::Inst& root_;
  const RuleRow* rule_ = nullptr;
  std::span<const Node> nodes_;

  Typing typing_ = 0;
  ir::Flags flags_ = 0;      // what all the float ops that were matched allow
  bool is_relaxed_ = false;  // whether they all are
  // Each is written before it is read. Clearing them would cost more than most attempts do.
  std::array<u32, kMaxNodes> values_;
  std::array<u64, kMaxNodes> bits_;
  std::array<const ir::Inst*, kMaxNodes> insts_;  // until something is made
};

[[gnu::always_inline]] inline u16 Matcher::state_of(const ir::Inst& inst) const {
  const RuleTable& table = *options_.table;
  const Transitions& op = table.ops[static_cast<u32>(inst.op)];
  u32 at = 0;
  for (size_t i = 0; i < inst.args.size(); ++i)
    at = at * op.extents[i] + table.filters[shapes_[inst.args[i]] * table.filter_count + op.filters[i]];
  return table.transitions[op.first + at];
}

void Matcher::classify_new_values(const ir::Function& function) {
  const RuleTable& table = *options_.table;
  for (const ir::Value value : ir::ValueRange{ir::Value(shapes_.size()), function.size() - shapes_.size()}) {
    const ir::Inst& inst = function[value];
    shapes_.add(ir::has(inst.op, ir::kAlu) ? table.states[state_of(inst)].shape
                : inst.op == ir::Op::Const ? shape_of_constant(table, inst)
                                           : kOpaqueShape);
  }
}

ir::Value Matcher::simplify(ir::Builder& builder, const ir::Inst& inst) {
  if (depth_ == 0) fuel_ = kFuel;
  if (fuel_ == 0) return {};
  classify_new_values(builder.function());
  const RuleTable& table = *options_.table;
  const State& state = table.states[state_of(inst)];
  if (state.candidate_count == 0) return {};
  Attempt attempt(*this, builder, inst);
  const u8 scope = (options_.set == Set::Main ? kInMain : kInLate) | (options_.is_for_gpu ? kOnGpus : 0);
  for (const u16 index : table.candidate_lists.subspan(state.first_candidate, state.candidate_count)) {
    const Candidate& candidate = table.candidates[index];
    if ((scope & ~candidate.scope) != 0 || (candidate.root_liberties & ~inst.flags) != 0) continue;
    if (!attempt.applies(candidate) || !allows(candidate.rule)) continue;

    if (!options_.hits.empty()) ++options_.hits[candidate.rule];
    ++rewrite_count_;
    --fuel_;
    ++depth_;
    const ir::Value result = attempt.make_result();
    --depth_;
    return result;
  }
  return {};
}

}  // namespace weft::rules
