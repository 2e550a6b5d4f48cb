#include "expressions.h"

#include <cmath>

#include "base/fail.h"
#include "ir/rewriter.h"
#include "rules/checks/reports.h"

namespace weft::rules {
namespace {

class CountingRewriter : public ir::Rewriter {
 public:
  CountingRewriter(const ir::Function& source, ir::Builder& builder, Matcher& matcher)
      : Rewriter(source, builder), matcher_(matcher), uses_(source.size()) {
    for (const ir::Value value : source.values())
      for (const ir::Value arg : source[value].args) ++uses_[arg];
  }

 private:
  void rewrite(ir::Value value) override {
    copy(value);
    if (in.type(value) != ir::Type::Void) matcher_.add_uses(map(value), uses_[value]);
  }

  Matcher& matcher_;
  Table<ir::Value, u32> uses_;
};

std::vector<ir::Type> two_of_each_type() {
  std::vector<ir::Type> types;
  for (auto type = static_cast<u32>(ir::Type::Bool); type <= static_cast<u32>(ir::Type::F64); ++type)
    types.insert(types.end(), 2, static_cast<ir::Type>(type));
  return types;
}

class RandomFunction {
 public:
  RandomFunction(u64 seed, ir::Flags flags) : dice_(seed), builder_(two_of_each_type()) {
    builder_.folds = false;
    builder_.float_flags = flags;
    for (const ir::Value param : builder_.function().params()) of_type(builder_.type(param)).push_back(param);
  }

  ir::Function build() {
    std::vector<ir::Value> results;
    while (results.size() < 24) {
      const Rule& rule = builtin_rules()[dice_.below(builtin_rules().size())];
      // Values meet more often when most have one width.
      const Typing typing =
          rule.typings[dice_.below(3) == 0 ? dice_.below(rule.typings.size()) : rule.typings.size() / 2];
      InstanceSource source(rule, typing, 50, dice_.next());
      const Instance* instance = source.next();
      if (instance == nullptr) continue;
      results.push_back(add_nodes(rule, *instance, dice_.below(4) == 0 ? rule.result : rule.root));
    }
    builder_.exit(ir::Function::kBlock, results);
    return builder_.finish();
  }

 private:
  std::vector<ir::Value>& of_type(ir::Type type) { return values_[static_cast<u32>(type)]; }

  ir::Value add_nodes(const Rule& rule, const Instance& instance, u32 last) {
    std::vector<ir::Value> made;
    for (u32 i = 0; i <= last; ++i) {
      const Node& node = rule.nodes[i];
      const ir::Type type = rule.type(instance.typing, i);
      std::vector<ir::Value>& pool = of_type(type);
      if (node.is(kIsConstant)) {
        made.push_back(builder_.constant(type, dice_.below(8) == 0 ? dice_.value(type) : instance.bits[i]));
      } else if (node.kind == Kind::Variable) {
        made.push_back(pool[dice_.below(pool.size())]);
      } else {
        std::vector<ir::Value> args(node.arity());
        for (u32 k = 0; k < args.size(); ++k) args[k] = made[node.args[k]];
        made.push_back(builder_.alu(node.op(), type, args));
        if (!node.is(kIsUsedOnce)) pool.push_back(made.back());
      }
    }
    return made.back();
  }

  Dice dice_;
  ir::Builder builder_;
  std::array<std::vector<ir::Value>, ir::kTypeCount> values_;
};

bool reads_bits_of_floats(ir::Op op) {
  return op == ir::Op::Bitcast || op == ir::Op::Unpack64X || op == ir::Op::Unpack64Y || op == ir::Op::PackHalf;
}

}  // namespace

const std::vector<Rule>& builtin_rules() {
  static const std::vector<Rule> kRules = read_rules(builtin_sources());
  return kRules;
}

ir::Function rewritten(const ir::Function& function, Matcher& matcher) {
  ir::Builder builder = ir::Rewriter::builder_like(function);
  builder.peephole = &matcher;
  return CountingRewriter(function, builder, matcher).run();
}

std::span<const ir::Value> returned(const ir::Function& function) {
  return function[function[ir::Function::kBody].last].args;
}

std::string as_expression(const ir::Function& function, ir::Value value) {
  const ir::Inst& inst = function[value];
  if (inst.op == ir::Op::Param) return {static_cast<char>('a' + value.index - function.params().first.index)};
  if (inst.op == ir::Op::Const)
    return ir::is_float(inst.type) ? fmt::format("{:#}", ir::float_value(inst.type, inst.imm))
                                   : std::to_string(ir::sign_extend(inst.type, inst.imm));
  std::string text(ir::name_of(inst.op));
  if (!ir::has(inst.op, ir::kAlu)) return text;
  for (const ir::Value arg : inst.args) text += " " + as_expression(function, arg);
  return "(" + text + ")";
}

ir::Function random_function(u64 seed, ir::Flags flags) { return RandomFunction(seed, flags).build(); }

Table<ir::Value, std::optional<u64>> run_function(const ir::Function& function, u64 seed) {
  Dice dice(seed);
  Table<ir::Value, std::optional<u64>> bits(function.size());
  for (const ir::Value value : function.values()) {
    const ir::Inst& inst = function[value];
    if (inst.op == ir::Op::Param) bits[value] = dice.value(inst.type);
    if (inst.op == ir::Op::Const) bits[value] = inst.imm;
    if (!ir::can_evaluate(inst.op)) continue;
    ir::Operands operands{};
    bool is_known = true;
    for (size_t i = 0; i < inst.args.size(); ++i) {
      is_known &= bits[inst.args[i]].has_value();
      operands[i] = bits[inst.args[i]].value_or(0);
    }
    const ir::Type source = function.source_type(inst.args);
    const bool reads_nan =
        reads_bits_of_floats(inst.op) && ir::is_float(source) && std::isnan(ir::float_value(source, operands[0]));
    if (is_known && !reads_nan) bits[value] = ir::evaluate(inst.op, source, inst.type, operands);
  }
  return bits;
}

}  // namespace weft::rules
