// Each soft value maps to a pack of two words, and each use unpacks it. The two cancel as they are made.
#include <algorithm>
#include <deque>

#include "base/fail.h"
#include "builtins/lowerings.h"
#include "ir/rewriter.h"
#include "lower/soft_passes.h"

namespace weft::lower {
namespace {

/// Lowers the ALU ops on soft types, and keeps the functions that the large ones become.
class SoftLowerer : public ir::Peephole {
 public:
  SoftLowerer(SoftTypes soft, u32 first_routine) : soft(soft), first_routine_(first_routine) {}

  const SoftTypes soft;
  std::deque<ir::Function> routines;

  ir::Builder new_builder(std::span<const ir::Type> params) {
    ir::Builder builder(in_words(params));
    builder.peephole = this;
    builder.float_flags = ir::kPrecise;
    return builder;
  }

  std::vector<ir::Type> in_words(std::span<const ir::Type> types) const {
    std::vector<ir::Type> words;
    for (const ir::Type type : types)
      words.insert(words.end(), soft.has(type) ? 2 : 1, soft.has(type) ? ir::Type::I32 : type);
    return words;
  }

  std::vector<ir::Value> split(ir::Builder& b, ir::Args values) const {
    std::vector<ir::Value> words;
    for (const ir::Value value : values) {
      if (soft.has(b.type(value))) {
        words.insert(words.end(), {b.alu(ir::Op::Unpack64X, {value}), b.alu(ir::Op::Unpack64Y, {value})});
      } else {
        words.push_back(value);
      }
    }
    return words;
  }

  std::vector<ir::Value> join(ir::Builder& b, ir::ValueRange words, std::span<const ir::Type> types) const {
    std::vector<ir::Value> values;
    for (u32 at = 0; at < words.size(); ++at) {
      const ir::Type type = types[values.size()];
      values.push_back(soft.has(type) ? b.alu(ir::Op::Pack64, type, {words[at], words[at + 1]}) : words[at]);
      at += soft.has(type);
    }
    return values;
  }

  std::vector<ir::Value> call(ir::Builder& b, u64 callee, ir::Args args, std::span<const ir::Type> results) const {
    const std::vector<ir::Value> words = split(b, args);
    return join(b, b.emit_with_results({.op = ir::Op::Call, .imm = callee, .args = words}, in_words(results)), results);
  }

  ir::Value simplify(ir::Builder& b, const ir::Inst& inst) override {
    const ir::Type source = b.type(inst.operand());
    if (!soft.has(source) && !soft.has(inst.type)) return {};
    switch (inst.op) {
      case ir::Op::Pack64: return {};
      case ir::Op::Unpack64X:
      case ir::Op::Unpack64Y:
        return b[inst.operand()].op == ir::Op::Undef ? b.undef(ir::Type::I32)
                                                     : b[inst.operand()].args[inst.op == ir::Op::Unpack64Y];
      case ir::Op::Bitcast:
        return b.alu(ir::Op::Pack64, inst.type,
                     {b.alu(ir::Op::Unpack64X, inst.args), b.alu(ir::Op::Unpack64Y, inst.args)});
      case ir::Op::Bcsel: {
        const std::vector<ir::Value> words = split(b, inst.args);
        return b.alu(ir::Op::Pack64, inst.type,
                     {b.alu(inst.op, {words[0], words[1], words[3]}), b.alu(inst.op, {words[0], words[2], words[4]})});
      }
      default: break;
    }
    if (source == inst.type && inst.op == ir::Op::F2f) return inst.operand();
    if (builtins::is_large_in_words(inst.op, source, inst.type))
      return call(b, routine_for(b, inst), inst.args, {&inst.type, 1})[0];
    if (const ir::Value result = builtins::lower_to_words(b, inst)) return result;
    if (const ir::Value result = builtins::lower_alu_op(b, inst)) return result;
    fail_unsupported("{} is not defined on {}", name_of(inst.op), name_of(source));
  }

 private:
  u32 routine_for(const ir::Builder& caller, const ir::Inst& inst) {
    std::vector<ir::Type> params;
    for (const ir::Value arg : inst.args) params.push_back(caller.type(arg));
    std::string name = fmt::format("soft_{}_{}", name_of(inst.op), name_of(params[0]));
    if (inst.type != params[0]) name += fmt::format("_{}", name_of(inst.type));
    for (u32 i = 0; i < routines.size(); ++i)
      if (routines[i].name == name) return first_routine_ + i;

    ir::Builder b = new_builder(params);
    const std::vector<ir::Value> args = join(b, b.function().params(), params);
    b.exit(ir::Function::kBlock,
           split(b, {builtins::lower_to_words(b, {.op = inst.op, .type = inst.type, .args = args})}));
    routines.emplace_back(b.finish()).name = std::move(name);
    return first_routine_ + routines.size() - 1;
  }

  u32 first_routine_;
};

std::vector<ir::Type> types_of(const ir::Function& function, ir::ValueRange values) {
  std::vector<ir::Type> types;
  for (const ir::Value value : values) types.push_back(function.type(value));
  return types;
}

class ValueSplitter : public ir::Rewriter {
 public:
  ValueSplitter(const ir::Function& source, ir::Builder& builder, const ir::Module& module, SoftLowerer& lowerer)
      : Rewriter(source, builder), module_(module), lowerer_(lowerer) {}

  ir::Function split_function() {
    b.function().name = in.name;
    b.function().lowered = in.lowered;
    b.function().result_types = lowerer_.in_words(in.result_types);
    bind(ir::Function::kBlock, ir::Function::kBlock);
    bind_words(in.params(), b.function().params());
    rewrite_region(ir::Function::kBody);
    return b.finish();
  }

 private:
  void rewrite(ir::Value value) override {
    const ir::Inst& inst = in[value];
    if (has(inst.op, ir::kConstruct)) return rewrite_construct(value);
    if (inst.op == ir::Op::Exit) return b.exit(map(inst.target()), words_of(inst.args));
    if (inst.op == ir::Op::Repeat) return b.repeat(map(inst.target()), words_of(inst.args));
    if (inst.op == ir::Op::Call)
      return bind_all(inst.results, lowerer_.call(b, inst.imm, map(inst.args), types_of(in, inst.results)));
    const ir::Type type = soft_type_in(inst);
    if (has(inst.op, ir::kAlu) || type == ir::Type::Void) return copy(value);
    if (inst.op == ir::Op::Spec) return bind(value, b.constant(type, module_.value_of(ir::SpecId(inst.imm))));
    if (inst.op == ir::Op::VoteEqual) return bind(value, vote_equal(map(inst.operand())));
    if (!acts_on_each_word(inst)) refuse(inst, type);
    bind(value, word_by_word(inst, map(inst.args)));
  }

  void rewrite_construct(ir::Value construct) {
    const ir::Inst& inst = in[construct];
    if (inst.op == ir::Op::Loop) {
      bind(construct, b.begin_loop(words_of(inst.args), inst.flags));
      bind_words(in.params(construct), b.function().params(map(construct)));
    } else {
      bind(construct, inst.op == ir::Op::If ? b.begin_if(map(inst.condition())) : b.begin_block());
    }
    rewrite_region(inst.body());
    if (inst.op == ir::Op::If) {
      b.begin_else();
      rewrite_region(inst.else_body());
    }
    bind_words(inst.results, b.end());
  }

  /// Void if it neither takes nor gives one.
  ir::Type soft_type_in(const ir::Inst& inst) const {
    std::vector<ir::Type> types = types_of(in, inst.results);
    types.push_back(inst.type);
    for (const ir::Value arg : inst.args) types.push_back(in.type(arg));
    const auto found = std::find_if(types.begin(), types.end(), [&](ir::Type type) { return lowerer_.soft.has(type); });
    return found != types.end() ? *found : ir::Type::Void;
  }

  /// Ops that move a value between lanes, and bitwise reductions.
  static bool acts_on_each_word(const ir::Inst& inst) {
    if (info(inst.op).imm != ir::Imm::Reduction) return has(inst.op, ir::kConvergent) && info(inst.op).result() == 'a';
    const ir::Op op = inst.as<ir::Reduction>().op;
    return op == ir::Op::Iand || op == ir::Op::Ior || op == ir::Op::Ixor;
  }

  ir::Value word_by_word(const ir::Inst& inst, ir::Args operands) {
    std::vector<ir::Value> args(operands.begin(), operands.end()), words = lowerer_.split(b, {args[0]});
    for (ir::Value& word : words) {
      args[0] = word;
      word = b.emit(inst.op, ir::Type::I32, args, inst.imm, inst.flags);
    }
    return b.alu(ir::Op::Pack64, inst.type, words);
  }

  /// By votes alone, since the module need not have the capability to read another lane.
  ir::Value vote_equal(ir::Value value) {
    std::vector<ir::Value> words = lowerer_.split(b, {value});
    ir::Value is_equal = b.boolean(true);
    if (is_float(b.type(value))) {
      // The two zeros are equal, and a NaN equals nothing.
      const ir::Value is_zero = b.alu(ir::Op::Feq, {value, b.real(b.type(value), 0)});
      words[1] = b.alu(ir::Op::Bcsel, {is_zero, b.word(0), words[1]});
      is_equal = b.alu(ir::Op::Feq, {value, value});
    }
    for (const ir::Value word : words)
      is_equal = b.alu(ir::Op::Iand, {is_equal, b.emit(ir::Op::VoteEqual, ir::Type::Bool, {word})});
    return is_equal;
  }

  [[noreturn]] void refuse(const ir::Inst& inst, ir::Type type) const {
    std::string place;
    if (inst.location) {
      const ir::SourceLine& line = module_.locations[inst.location];
      place = fmt::format("{}:{}: ", module_.strings[line.file], line.line);
    }
    fail_unsupported("{}{} cannot keep `{}` on {}, in function {}", place, SoftTypes::flag(type), name_of(inst.op),
                     name_of(type), in.name);
  }

  std::vector<ir::Value> words_of(ir::Args values) { return lowerer_.split(b, map(values)); }
  void bind_words(ir::ValueRange values, ir::ValueRange words) {
    bind_all(values, lowerer_.join(b, words, types_of(in, values)));
  }
  void bind_all(ir::ValueRange values, const std::vector<ir::Value>& replacements) {
    for (u32 i = 0; i < replacements.size(); ++i) bind(values[i], replacements[i]);
  }

  const ir::Module& module_;
  SoftLowerer& lowerer_;
};

}  // namespace

void split_soft_values(ir::Module& module, SoftTypes soft) {
  SoftLowerer lowerer(soft, module.functions.size());
  for (ir::Function& function : module.functions) {
    ir::Builder builder = lowerer.new_builder(types_of(function, function.params()));
    function = ValueSplitter(function, builder, module, lowerer).split_function();
  }
  for (ir::Function& routine : lowerer.routines) module.functions.add(std::move(routine));
}

}  // namespace weft::lower
