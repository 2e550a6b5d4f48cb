// Parses a function. It checks only what the builder takes on trust, and leaves the rest to the verifier.
#include <algorithm>

#include "ir/builder.h"
#include "ir/text/text_reader.h"

namespace weft::ir::text {
namespace {

/// "%name" or "%name:type".
struct Definition {
  Symbol symbol;
  std::optional<MarkedType> type;
};

Definition read_definition(Reader& r) {
  Definition definition{r.symbol('%')};
  if (r.accept(":")) definition.type = r.marked_type();
  return definition;
}

MarkedType given_type(const Reader& r, const Definition& definition) {
  if (!definition.type)
    r.fail(r.position_of(definition.symbol), "{0} needs a type, as in {0}:i32", definition.symbol.spelling);
  return *definition.type;
}

class FunctionParser {
 public:
  FunctionParser(Reader& reader, std::span<const Type> params) : r_(reader), b_(params) { b_.folds = false; }

  Function run(std::span<const Definition> params) {
    define(params, b_.function().params());
    std::vector<Type> result_types;
    if (r_.accept("->")) {
      do result_types.push_back(r_.marked_type().type);
      while (r_.accept(","));
    }
    open_.push_back({Function::kBlock, {}, result_types.size()});
    region();
    Function function = b_.finish();
    function.result_types = std::move(result_types);
    return function;
  }

 private:
  struct Construct {
    Value value;
    std::string_view label;
    size_t result_count;
  };

  void define(const Definition& definition, Value value) {
    const size_t at = r_.position_of(definition.symbol);
    const MarkedType actual{b_.type(value), b_[value].is_vector};
    if (definition.type && *definition.type != actual)
      r_.fail(at, "{} is a {} of {}", definition.symbol.spelling, actual.is_vector ? "vector" : "scalar",
              name_of(actual.type));
    Value& known = values_[definition.symbol.spelling];
    if (known && b_.is_visible(known)) r_.fail(at, "{} is defined twice", definition.symbol.spelling);
    known = value;
  }

  void define(std::span<const Definition> definitions, ValueRange values) {
    for (u32 i = 0; i < values.size(); ++i) define(definitions[i], values[i]);
  }

  Value operand() {
    if (r_.peek() == '%') {
      const Symbol symbol = r_.symbol('%');
      const Value value = r_.look_up(values_, symbol);
      if (!b_.is_visible(value)) r_.fail(r_.position_of(symbol), "{} is not visible here", symbol.spelling);
      return value;
    }
    const bool is_undef = r_.accept("undef");
    if (is_undef) r_.expect(":");
    const auto [type, bits] = is_undef ? Literal{r_.marked_type()} : r_.literal();
    return b_.emit(
        {.op = is_undef ? Op::Undef : Op::Const, .type = type.type, .is_vector = type.is_vector, .imm = bits});
  }

  std::vector<Value> operands() {
    constexpr std::string_view kWords[] = {"true", "false", "undef", "inf", "nan"};
    std::vector<Value> args;
    if (r_.peek() != '%' && r_.peek() != '-' && !is_digit(r_.peek()) &&
        std::find(std::begin(kWords), std::end(kWords), r_.peek_word()) == std::end(kWords))
      return args;
    do args.push_back(operand());
    while (r_.accept(","));
    return args;
  }

  u64 step() {
    Step step{r_.read<DataTypeId>()};
    if (is_digit(r_.peek())) {
      r_.read(step.index);
    } else if (r_.peek() != ']') {
      const size_t start = r_.position();
      const std::string name = r_.name();
      const std::vector<Member>& members = r_.module.types[step.parent].members;
      while (step.index < members.size() && members[step.index].name != name) ++step.index;
      if (step.index == members.size()) r_.fail(start, "the type has no member `{}`", name);
    }
    return to_imm(step);
  }

  u64 immediate(Imm kind) {
    if (kind == Imm::None) return 0;
    u64 imm = 0;
    const bool is_structure = with_structure(kind, [&]<class T>(Of<T>) {
      T structure;
      if (r_.accept("[")) {
        r_.fields(structure);
        r_.expect("]");
      }
      imm = to_imm(structure);
    });
    if (is_structure) return imm;
    r_.expect("[");
    switch (kind) {
      case Imm::Function: imm = r_.read<FunctionId>().index; break;
      case Imm::Variable: imm = r_.read<VariableId>().index; break;
      case Imm::DataType: imm = r_.read<DataTypeId>().index; break;
      case Imm::Spec: imm = r_.read<SpecId>().index; break;
      case Imm::String: imm = r_.read<StringId>().index; break;
      case Imm::Step: imm = step(); break;
      default: imm = r_.number(~u64{0});
    }
    r_.expect("]");
    return imm;
  }

  void annotations(Inst& inst) {
    while (is_word_letter(r_.peek()) && r_.peek_word() != "at") {
      if (r_.accept("vector")) {
        inst.is_vector = true;
      } else {
        inst.flags |= r_.bit(kFlagNames);
      }
    }
    b_.location = {};
    if (!r_.accept("at")) return;
    if (r_.peek() == '"') {
      r_.read(file_);
      r_.expect(":");
    }
    b_.location = r_.module.locations.add({file_, r_.read<u32>()});
  }

  void lowered_ops() {
    const auto type_or_any = [&] { return r_.accept("*") ? std::nullopt : std::optional(r_.read<Type>()); };
    while (r_.peek() != '\n') {
      const auto op = r_.read<Op>();
      std::optional<Type> source, result;
      if (r_.accept("(")) {
        source = type_or_any();
        result = type_or_any();
        r_.expect(")");
      }
      b_.function().lowered.insert_if(
          op, [&](Type from, Type to) { return source.value_or(from) == from && result.value_or(to) == to; });
    }
  }

  const Construct& jump_target() {
    if (r_.peek() != '^') return open_.back();
    const Symbol label = r_.symbol('^');
    for (size_t i = open_.size(); i-- > 0;)
      if (open_[i].label == label.spelling) return open_[i];
    r_.fail(r_.position_of(label), "no construct around this is called {}", label.spelling);
  }

  void leave(const Construct& target, size_t start, Args values) {
    if (values.size() != target.result_count)
      r_.fail(start, "this leaves with {} values, where {} are wanted", values.size(), target.result_count);
    b_.exit(target.value, values);
  }

  void construct(Op op, size_t start, std::span<const Definition> results) {
    const std::string_view label = r_.peek() == '^' ? r_.symbol('^').spelling : "";
    std::vector<Definition> params;
    std::vector<Value> args;
    if (op == Op::If) args.push_back(operand());
    if (op == Op::Loop && r_.accept("(")) {
      do {
        params.push_back(read_definition(r_));
        r_.expect("=");
        args.push_back(operand());
      } while (r_.accept(","));
      r_.expect(")");
    }
    Inst inst;
    annotations(inst);
    const Value value = op == Op::Loop ? b_.begin_loop(args, inst.flags)
                        : op == Op::If ? b_.begin_if(args[0])
                                       : b_.begin_block();
    define(params, b_.function().params(value));
    open_.push_back({value, label, results.size()});
    region();
    if (op == Op::If) {
      b_.begin_else();
      r_.accept("else") ? region() : leave(open_.back(), start, {});
    }
    open_.pop_back();
    const ValueRange values = b_.end();
    if (values.size() != results.size()) r_.fail(start, "nothing exits this {}, so it has no results", name_of(op));
    define(results, values);
  }

  // The type of a result that follows from the op and its operands.
  std::optional<MarkedType> implied_type(const Inst& inst) const {
    const char letter = info(inst.op).result();
    for (const Type type : {Type::Bool, Type::I32, Type::I64, Type::F32, Type::Ref})
      if (std::string_view("bwqsr").find(letter) != std::string_view::npos && fits(letter, type)) return {{type}};
    const size_t same = info(inst.op).operands().find(letter);
    if (same >= inst.args.size()) return std::nullopt;
    return {{b_.type(inst.args[same]), b_[inst.args[same]].is_vector}};
  }

  void plain(Op op, size_t start, std::span<const Definition> results) {
    Inst inst{.op = op, .imm = immediate(info(op).imm)};
    const std::vector<Value> args = operands();
    inst.args = args;
    annotations(inst);
    if (has(op, kAlu) && args.size() != info(op).operands().size())
      r_.fail(start, "{} takes {} operands, not {}", name_of(op), info(op).operands().size(), args.size());

    if (info(op).result() == 'm') {
      std::vector<Type> types;
      for (const Definition& result : results) {
        types.push_back(given_type(r_, result).type);
        inst.is_vector |= result.type->is_vector;
      }
      return define(results, b_.emit_with_results(inst, types));
    }
    const bool has_result = info(op).result() != 'v';
    if (results.size() != size_t{has_result})
      r_.fail(start, "{} has {} result", name_of(op), has_result ? "one" : "no");
    if (!has_result) return void(b_.emit(inst));
    const std::optional<MarkedType> implied = results[0].type ? std::nullopt : implied_type(inst);
    const MarkedType type = implied ? *implied : given_type(r_, results[0]);
    inst.type = type.type;
    inst.is_vector = type.is_vector;
    define(results[0], b_.emit(inst));
  }

  void terminator(Op op, size_t start, bool is_return) {
    if (op == Op::Unreachable) r_.fail(start, "`unreachable` can be reached");
    const Construct& target = is_return ? open_[0] : jump_target();
    op == Op::Exit ? leave(target, start, operands()) : b_.repeat(target.value, operands());
  }

  void statement() {
    const size_t start = r_.position();
    if (r_.accept("lowered")) return lowered_ops();
    if (!b_.is_reachable()) {
      if (r_.accept("unreachable")) return;
      r_.fail(start, "nothing reaches this");
    }
    std::vector<Definition> results;
    if (r_.peek() == '%') {
      do results.push_back(read_definition(r_));
      while (r_.accept(","));
      r_.expect("=");
    }
    const bool is_return = r_.accept("return");
    const Op op = is_return ? Op::Exit : r_.read<Op>();
    if (op == Op::Const || op == Op::Undef || op == Op::Param || op == Op::Result)
      r_.fail(start, "`{}` is not an instruction: write the value where it is used", name_of(op));
    if (has(op, kConstruct)) return construct(op, start, results);
    if (!has(op, kTerminator)) return plain(op, start, results);
    if (!results.empty()) r_.fail(start, "{} has no result", name_of(op));
    terminator(op, start, is_return);
  }

  void region() {
    r_.expect("{");
    while (r_.next_line_in_braces()) statement();
    if (b_.is_reachable()) leave(open_.back(), r_.position(), {});
  }

  Reader& r_;
  Builder b_;
  Symbols<Value> values_;
  std::vector<Construct> open_;
  StringId file_;  // that the last location named
};

}  // namespace

Function parse_function(Reader& reader) {
  std::vector<Definition> params;
  std::vector<Type> types;
  reader.expect("(");
  while (!reader.accept(")")) {
    if (!params.empty()) reader.expect(",");
    params.push_back(read_definition(reader));
    types.push_back(given_type(reader, params.back()).type);
  }
  return FunctionParser(reader, types).run(params);
}

}  // namespace weft::ir::text
