#include <algorithm>
#include <unordered_set>

#include "ir/text/text.h"
#include "ir/text/text_writer.h"

namespace weft::ir {
namespace {

using text::Writer;

/// Writes the pairs of types at which `op` is lowered, with `*` for a whole row or column.
void print_lowered(Writer& w, const OpSet& set, Op op) {
  constexpr u32 kAll = (1 << kTypeCount) - 1;
  std::array<u32, kTypeCount> rows{};
  u32 in_every_row = kAll;
  for (u32 source = 0; source < kTypeCount; ++source) {
    for (u32 result = 0; result < kTypeCount; ++result)
      rows[source] |= u32{set.contains(op, static_cast<Type>(source), static_cast<Type>(result))} << result;
    in_every_row &= rows[source];
  }
  if (in_every_row == kAll) return w.put(" {}", name_of(op));
  const auto pair = [&](u32 source, u32 result) {
    const auto name = [](u32 type) { return type == kTypeCount ? "*" : name_of(static_cast<Type>(type)); };
    w.put(" {}({} {})", name_of(op), name(source), name(result));
  };
  for (u32 type = 0; type < kTypeCount; ++type) {
    if (in_every_row >> type & 1) pair(kTypeCount, type);
    if (rows[type] == kAll) pair(type, kTypeCount);
    for (u32 result = 0; result < kTypeCount; ++result)
      if (rows[type] != kAll && (rows[type] & ~in_every_row) >> result & 1) pair(type, result);
  }
}

class FunctionPrinter {
 public:
  FunctionPrinter(Writer& writer, const Module* module, const Function& function, std::span<const Remark> remarks)
      : w_(writer), module_(module), f_(function), remarks_(remarks), numbers_(f_.size(), kNone), labels_(numbers_) {}

  void print(FunctionId id) {
    find_labels();
    if (module_ != nullptr && module_->entry == id && module_->functions.size() > 1) w_.out += "entry ";
    w_.out += "function ";
    if (id) {
      w_.write(id);
    } else {
      w_.out += '@';
      f_.name.empty() ? w_.write(0U) : w_.name(f_.name);
    }
    w_.out += '(';
    separated(f_.params(), [&](Value param) { define(param); });
    w_.out += f_.result_types.empty() ? ")" : ") -> ";
    separated(f_.result_types, [&](Type type) { w_.write(type); });
    w_.out += " {";
    end_line(Function::kBlock);
    lowered_ops();
    region(Function::kBody);
    w_.out += "}\n";
  }

 private:
  static constexpr u32 kNone = ~0U;
  static constexpr u32 kWanted = ~1U;

  void separated(const auto& items, auto print_item) {
    const char* separator = "";
    for (const auto item : items) {
      w_.out += std::exchange(separator, ", ");
      print_item(item);
    }
  }

  bool names_own_construct(const Inst& terminator) const { return f_[terminator.region].owner == terminator.target(); }

  // The printed form leaves out a region's last `exit` when it says nothing.
  bool is_implied(Value value) const {
    const Inst& inst = f_[value];
    return inst.op == Op::Exit && inst.args.empty() && names_own_construct(inst) && f_[inst.target()].op != Op::Loop &&
           std::none_of(remarks_.begin(), remarks_.end(), [&](const Remark& remark) { return remark.value == value; });
  }

  void find_labels() {
    for (const Value value : f_.values()) {
      const Inst& inst = f_[value];
      if ((inst.op == Op::Exit || inst.op == Op::Repeat) && labels_.contains(inst.target()) &&
          !names_own_construct(inst))
        labels_[inst.target()] = kWanted;
    }
  }

  void lowered_ops() {
    if (f_.lowered.empty()) return;
    w_.out += "  lowered";
    for (u32 op = 0; op < kOpCount; ++op) print_lowered(w_, f_.lowered, static_cast<Op>(op));
    w_.out += '\n';
  }

  void define(Value value) {
    w_.put("%{}:", numbers_[value] = next_number_++);
    w_.type(f_[value].type, f_[value].is_vector);
  }

  void operand(Value value) {
    if (!numbers_.contains(value)) return w_.put("%?");
    const Inst& inst = f_[value];
    if (inst.op == Op::Const) return w_.literal(inst.type, inst.imm, inst.is_vector);
    if (inst.op == Op::Undef) {
      w_.out += "undef:";
      return w_.type(inst.type, inst.is_vector);
    }
    numbers_[value] == kNone ? w_.put("%?{}", name_of(inst.op)) : w_.put("%{}", numbers_[value]);
  }

  void operands(const Inst& inst) {
    if (!inst.args.empty()) w_.space();
    separated(inst.args, [&](Value arg) { operand(arg); });
  }

  void step(const Inst& inst) {
    const auto step = inst.as<Step>();
    w_.write(step.parent);
    if (inst.op != Op::Member && step.index == 0) return;
    w_.space();
    if (inst.op == Op::Member && module_ != nullptr && module_->types.contains(step.parent)) {
      const std::vector<Member>& members = module_->types[step.parent].members;
      const auto is_namesake = [&](const Member& other) { return other.name == members[step.index].name; };
      if (step.index < members.size() && !members[step.index].name.empty() &&
          std::none_of(members.begin(), members.begin() + step.index, is_namesake))
        return w_.name(members[step.index].name);
    }
    w_.write(step.index);
  }

  void immediate(const Inst& inst) {
    const Imm imm = info(inst.op).imm;
    if (imm == Imm::None) return;
    w_.out += '[';
    switch (imm) {
      case Imm::Function: w_.write(FunctionId(inst.imm)); break;
      case Imm::Variable: w_.write(VariableId(inst.imm)); break;
      case Imm::DataType: w_.write(DataTypeId(inst.imm)); break;
      case Imm::Spec: w_.write(SpecId(inst.imm)); break;
      case Imm::String: w_.write(StringId(inst.imm)); break;
      case Imm::Step: step(inst); break;
      default:
        if (!text::with_structure(imm, [&]<class T>(text::Of<T>) { w_.fields(inst.as<T>()); }))
          inst.imm <= 0xffff ? w_.put("{}", inst.imm) : w_.put("{:#x}", inst.imm);
    }
    w_.out.back() == '[' ? w_.out.pop_back() : w_.out.push_back(']');
  }

  void location(Location id) {
    if (module_ == nullptr || !module_->locations.contains(id)) return;
    const SourceLine& line = module_->locations[id];
    w_.out += "  at ";
    if (module_->strings.contains(line.file) && module_->strings[line.file] != file_) {
      w_.quoted(file_ = module_->strings[line.file]);
      w_.out += ':';
    }
    w_.write(line.line);
  }

  void annotations(const Inst& inst) {
    if (inst.flags != 0) w_.space();
    w_.bit_names(inst.flags, text::kFlagNames, ' ');
    if (inst.is_vector && inst.type == Type::Void) w_.out += " vector";
    location(inst.location);
  }

  void indent(u32 depth) { w_.out.append(2 * size_t{depth}, ' '); }

  void end_line(Value value) {
    w_.out += '\n';
    for (const Remark& remark : remarks_) {
      if (remark.value != value) continue;
      indent(f_[f_[value].region].depth + 1);
      w_.put("// ^^^ {}\n", remark.text);
    }
  }

  void jump(const Inst& inst) {
    const bool is_return = inst.op == Op::Exit && inst.target() == Function::kBlock;
    w_.out += is_return ? "return" : name_of(inst.op);
    if (is_return || names_own_construct(inst)) return;
    labels_.contains(inst.target()) && labels_[inst.target()] < kWanted ? w_.put(" ^{}", labels_[inst.target()])
                                                                        : w_.put(" ^?");
  }

  void construct(Value value) {
    const Inst& inst = f_[value];
    w_.write(inst.op);
    if (labels_[value] == kWanted) w_.put(" ^{}", labels_[value] = next_label_++);
    if (inst.op != Op::Loop || inst.args.empty()) {
      operands(inst);
    } else {
      w_.out += " (";
      u32 index = 0;
      separated(f_.params(value), [&](Value param) {
        define(param);
        w_.out += " = ";
        operand(inst.args[index++]);
      });
      w_.out += ')';
    }
    annotations(inst);
    w_.out += " {";
    end_line(value);
    const u32 depth = f_[inst.body()].depth;
    region(inst.body());
    if (inst.op == Op::If && !(f_[inst.else_body()].first && is_implied(f_[inst.else_body()].first))) {
      indent(depth);
      w_.out += "} else {\n";
      region(inst.else_body());
    }
    indent(depth);
    w_.out += "}\n";
  }

  void instruction(Value value) {
    const Inst& inst = f_[value];
    indent(f_[inst.region].depth + 1);
    if (inst.type != Type::Void) define(value);
    separated(inst.results, [&](Value result) { define(result); });
    if (inst.type != Type::Void || !inst.results.empty()) w_.out += " = ";
    if (has(inst.op, kConstruct)) return construct(value);
    if (inst.op == Op::Exit || inst.op == Op::Repeat) {
      jump(inst);
    } else {
      w_.write(inst.op);
      immediate(inst);
    }
    operands(inst);
    if (!has(inst.op, kTerminator)) annotations(inst);
    end_line(value);
  }

  void region(Region id) {
    for (const Value value : f_.instructions(id))
      if (!is_implied(value)) instruction(value);
  }

  Writer& w_;
  const Module* module_;
  const Function& f_;
  std::span<const Remark> remarks_;
  Table<Value, u32> numbers_, labels_;
  u32 next_number_ = 0;
  u32 next_label_ = 0;
  std::string_view file_;  // that the last location named
};

void print_spec(Writer& w, const Module& module, SpecId id) {
  const SpecValue& value = module.spec_values[id];
  w.write(id);
  w.put(":{} = {} ", name_of(value.type), name_of(value.op));
  if (!has(value.op, kAlu)) w.literal(value.type, value.bits);
  for (size_t i = 0; has(value.op, kAlu) && i < value.args.size() && value.args[i]; ++i) {
    if (i != 0) w.out += ", ";
    w.write(value.args[i]);
  }
  w.fields(value);
  w.out += '\n';
}

void print_type(Writer& w, const Module& module, DataTypeId id) {
  using Kind = DataType::Kind;
  const DataType& type = module.types[id];
  w.write(id);
  w.out += " = ";
  w.write(type.kind);
  if (type.kind == Kind::Scalar) w.put(" {}", name_of(type.scalar));
  if (type.kind != Kind::Scalar && type.kind != Kind::Struct && type.kind != Kind::Image &&
      type.kind != Kind::Sampler) {
    w.space();
    w.write(type.element);
  }
  if (type.kind == Kind::Image) {
    w.out += '[';
    w.fields(type.image);
    w.out += ']';
  }
  w.fields(type);
  if (type.kind == Kind::Struct) w.out += " {\n";
  for (const Member& member : type.members) {
    w.out += "  ";
    w.name(member.name);
    w.out += ": ";
    w.write(member.type);
    w.fields(member);
    w.out += '\n';
  }
  w.out += type.kind == Kind::Struct ? "}\n" : "\n";
}

void print_variable(Writer& w, const Module& module, VariableId id) {
  const Variable& variable = module.variables[id];
  w.write(id);
  w.out += " = ";
  w.write(variable.storage);
  w.space();
  w.write(variable.type);
  w.fields(variable);
  w.out += '\n';
}

void print_settings(Writer& w, std::string_view keyword, const auto& settings) {
  const size_t start = w.out.size();
  w.out += keyword;
  w.fields(settings);
  w.out.size() == start + keyword.size() ? w.out.resize(start) : w.out.push_back('\n');
}

void print_sources(Writer& w, const Module& module) {
  std::unordered_set<std::string_view> printed;
  for (const Function& function : module.functions) {
    for (const Value value : function.values()) {
      if (!module.locations.contains(function[value].location)) continue;
      const SourceLine& line = module.locations[function[value].location];
      if (!module.strings.contains(line.file) || !module.strings.contains(line.text)) continue;
      if (!printed.insert(module.strings[line.file]).second) continue;
      w.out += "\nsource ";
      w.write(line.file);
      w.out += " {\n";
      for (std::string_view rest = module.strings[line.text]; !rest.empty();) {
        const size_t length = std::min(rest.find('\n'), rest.size() - 1) + 1;
        w.out += "  ";
        w.quoted(rest.substr(0, length));
        w.out += '\n';
        rest.remove_prefix(length);
      }
      w.out += "}\n";
    }
  }
}

}  // namespace

std::string print(const Module& module) {
  Writer w(&module);
  for (const SpecId id : module.spec_values.ids())
    if (!Writer::is_inline(module.spec_values[id])) print_spec(w, module, id);
  for (const DataTypeId id : module.types.ids())
    if (!Writer::is_inline(module.types[id])) print_type(w, module, id);
  for (const VariableId id : module.variables.ids()) print_variable(w, module, id);

  print_settings(w, "spirv", module.preamble);
  print_settings(w, "module", module);

  for (const FunctionId id : module.functions.ids()) {
    if (!w.out.empty()) w.out += '\n';
    FunctionPrinter(w, &module, module.functions[id], {}).print(id);
  }
  print_sources(w, module);
  return std::move(w.out);
}

std::string print(const Module& module, FunctionId function, std::span<const Remark> remarks) {
  Writer w(&module);
  FunctionPrinter(w, &module, module.functions[function], remarks).print(function);
  return std::move(w.out);
}

std::string print(const Function& function) {
  Writer w(nullptr);
  FunctionPrinter(w, nullptr, function, {}).print(FunctionId());
  return std::move(w.out);
}

}  // namespace weft::ir
