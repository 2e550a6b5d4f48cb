#include "rules/language/instance.h"

#include <algorithm>
#include <cmath>

namespace weft::rules {
namespace {

ir::Operands operands_of(const Node& node, const Instance& instance) {
  ir::Operands operands{};
  for (u32 i = 0; i < node.arity(); ++i) operands[i] = instance.bits[node.args[i]];
  return operands;
}

void evaluate_node(const Rule& rule, u32 index, Instance& instance) {
  const Node& node = rule.nodes[index];
  if (node.kind != Kind::Op || ir::can_evaluate(node.op())) {
    instance.bits[index] = compute(rule.nodes, node, instance.typing, instance.bits.data());
    return;
  }
  u64 hash = node.code;
  for (u32 i = 0; i < node.arity(); ++i) {
    const ir::Type type = rule.type(instance.typing, node.args[i]);
    const u64 bits = instance.bits[node.args[i]];
    hash = Dice(hash).next() ^ (ir::is_float(type) && std::isnan(ir::float_value(type, bits)) ? ~u64{0} : bits);
  }
  instance.bits[index] = Dice(hash).value(rule.type(instance.typing, index));
}

bool is_excused(const Rule& rule, const Instance& instance) {
  for (u32 i = 0; i <= rule.root; ++i) {
    const ir::Type type = rule.type(instance.typing, i);
    const double value = ir::is_float(type) ? ir::float_value(type, instance.bits[i]) : 0;
    if ((rule.liberties & (std::isnan(value) ? ir::kNoNan : std::isinf(value) ? ir::kNoInf : 0)) != 0) return true;
  }
  return false;
}

// An undefined value spoils all that uses it, except a select that picks the other.
bool is_result_undefined_only(const Rule& rule, const Instance& instance) {
  std::array<bool, kMaxNodes> is_undefined{};
  for (u32 i = 0; i < rule.nodes.size(); ++i) {
    const Node& node = rule.nodes[i];
    if (node.kind != Kind::Op || node.is(kIsConstant)) continue;
    const ir::Operands operands = operands_of(node, instance);
    is_undefined[i] = !ir::is_defined_on_gpus(node.op(), rule.source_type(instance.typing, node),
                                              rule.type(instance.typing, i), operands);
    const u32 ignored = node.op() != ir::Op::Bcsel ? 4 : operands[0] != 0 ? 2 : 1;
    for (u32 k = 0; k < node.arity(); ++k) is_undefined[i] |= k != ignored && is_undefined[node.args[k]];
  }
  return is_undefined[rule.result] && !is_undefined[rule.root] && !is_excused(rule, instance);
}

}  // namespace

void evaluate_nodes(const Rule& rule, Instance& instance) {
  for (u32 i = 0; i < rule.nodes.size(); ++i)
    if (rule.nodes[i].kind != Kind::Variable && rule.nodes[i].kind != Kind::Fact) evaluate_node(rule, i, instance);
}

bool holds(const Rule& rule, const Instance& instance) {
  const u64 before = instance.bits[rule.root], after = instance.bits[rule.result];
  if (before == after || is_excused(rule, instance)) return true;
  const ir::Type type = rule.type(instance.typing, rule.root);
  if (!ir::is_float(type)) return false;
  const double x = ir::float_value(type, before), y = ir::float_value(type, after);
  return (std::isnan(x) && std::isnan(y)) || (x == y && (rule.liberties & ir::kNoSignedZero) != 0);
}

// SplitMix64.
u64 Dice::next() {
  u64 bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

u64 Dice::value(ir::Type type) {
  return (ir::is_float(type) ? real(type) : integer(ir::bit_width(type))) & ir::all_ones(type);
}

u64 Dice::integer(u32 width) {
  const u64 power = u64{1} << below(width), other = below(width), random = next();
  switch (below(12)) {
    case 0: return random % 5 - 2;
    case 1: return random % 8;
    case 2: return random % (width + 2);
    case 3: return 8 << random % 4;
    case 4: return power;
    case 5: return power - 1;
    case 6: return -power;
    case 7: return power + random % 3 - 1;
    case 8: return (power - 1) << other;
    case 9: return (u64{1} << (width - 1)) + random % 3 - 1;
    case 10: return random % power;
    default: return random;
  }
}

u64 Dice::real(ir::Type type) {
  constexpr double kEdges[] = {0, 0, 0, 1, 1, 2, 0.5, HUGE_VAL, NAN};
  const u64 sign = below(2) * ir::sign_bit(type), edge = ir::float_bits(type, kEdges[below(std::size(kEdges))]);
  const u64 random = next();
  switch (below(8)) {
    case 0:
    case 1:
    case 2: return sign ^ edge;
    case 3: return sign ^ (edge + random % 3 - 1);
    case 4: return sign ^ ir::float_bits(type, static_cast<double>(random % 40) / 4);
    case 5: return sign ^ ir::float_bits(type, std::ldexp(1, static_cast<int>(random % 80) - 14));
    case 6: return sign ^ ir::float_bits(type, std::ldexp(static_cast<double>(random), -60));
    default: return random;
  }
}

const Instance* InstanceSource::next() {
  while (tries_ != 0) {
    --tries_;
    if (draw()) return &last_;
  }
  return nullptr;
}

bool InstanceSource::draw() {
  for (u32 i = 0; i < rule_.nodes.size(); ++i) {
    const Node& node = rule_.nodes[i];
    if (node.kind == Kind::Variable) {
      last_.bits[i] = draw_variable(i);
    } else if (node.kind == Kind::Fact) {
      last_.bits[i] = draw_fact(node);
    } else {
      evaluate_node(rule_, i, last_);
    }
    if (node.is(kIsCondition) && last_.bits[i] == 0) return false;
  }
  return true;
}

// Conditions often tie a constant to a literal or to another value.
u64 InstanceSource::draw_variable(u32 node) {
  const ir::Type type = rule_.type(last_.typing, node);
  const u64 other = dice_.below(rule_.nodes.size());
  const bool is_literal = rule_.nodes[other].is_literal();
  if ((other >= node && !is_literal) || rule_.type(last_.typing, other) != type || dice_.below(2) == 0)
    return dice_.value(type);
  const u64 bits = is_literal ? literal_bits(rule_.nodes[other], type) : last_.bits[other];
  const u64 choices[] = {bits, bits, bits + 1, bits - 1, ~bits, -bits};
  return choices[dice_.below(std::size(choices))] & ir::all_ones(type);
}

// The facts of the value alone, or of it and one other.
u64 InstanceSource::draw_fact(const Node& fact) {
  const ir::Type type = rule_.source_type(last_.typing, fact);
  Facts facts = Facts::exactly(type, last_.bits[fact.operand()]);
  if (dice_.below(2) == 0) facts = facts.either(Facts::exactly(type, dice_.value(type)));
  return read_fact(facts, fact.fact(), type);
}

bool relies_on_cpu_results(const Rule& rule) {
  constexpr u32 kTries = 2000;
  const bool may = std::any_of(rule.nodes.begin(), rule.nodes.end(), [](const Node& node) {
    return node.kind == Kind::Op && !node.is(kIsConstant) && ir::has(node.op(), ir::kUndefinedOnGpus);
  });
  return may && std::any_of(rule.typings.begin(), rule.typings.end(), [&](Typing typing) {
           InstanceSource source(rule, typing, kTries);
           while (const Instance* instance = source.next())
             if (is_result_undefined_only(rule, *instance)) return true;
           return false;
         });
}

}  // namespace weft::rules
