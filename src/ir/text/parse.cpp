// Parses a module's declarations.
#include "ir/text/text.h"
#include "ir/text/text_reader.h"
#include "ir/verify.h"

namespace weft::ir {
namespace {

using text::Symbol;

class ModuleParser : text::Reader {
 public:
  using Reader::Reader;

  Module run() {
    declare_functions();
    while (next_line()) declaration();
    for (const auto& [id, target] : addresses_) module.types[id].element = look_up(types, target);
    if (module.functions.empty()) fail_expecting("a function");
    if (!module.entry) module.entry = FunctionId(0);
    for (SourceLine& line : module.locations)
      if (line.file) line.text = sources_.grow_to(line.file);
    return std::move(module);
  }

 private:
  using Kind = DataType::Kind;

  // A call may come before its callee.
  void declare_functions() {
    for (; next_line(); skip_rest_of_line()) {
      accept("entry");
      if (accept("function")) declare(functions, symbol('@'), module.functions.add({}));
      if (peek() != '\n') move_to(position() + 1);
    }
    move_to(0);
  }

  void declaration() {
    if (peek() == '$') return spec_value();
    if (peek() == '!') return data_type();
    if (peek() == '@') return variable();
    if (accept("module")) return fields(module);
    if (accept("spirv")) return fields(module.preamble);
    if (accept("source")) return source();
    function();
  }

  void spec_value() {
    const Symbol name = symbol('$');
    SpecValue value{.name = name.name};
    expect(":");
    read(value.type);
    expect("=");
    read(value.op);
    if (has(value.op, kAlu)) {
      for (size_t i = 0; i == 0 || (i < value.args.size() && accept(",")); ++i) read(value.args[i]);
    } else {
      const size_t start = position();
      const text::Literal given = literal(value.type);
      if (given.type.type != value.type) fail(start, "expected a value of {}", name_of(value.type));
      value.bits = given.bits;
    }
    fields(value);
    declare(specs, name, module.spec_values.add(std::move(value)));
  }

  void data_type() {
    const Symbol name = symbol('!');
    DataType type{.name = name.name};
    expect("=");
    read(type.kind);
    std::optional<Symbol> target;
    switch (type.kind) {
      case Kind::Scalar: read(type.scalar); break;
      case Kind::Struct:
      case Kind::Sampler: break;
      case Kind::Image:
        expect("[");
        fields(type.image);
        expect("]");
        break;
      case Kind::Address:
        type.scalar = Type::I64;
        peek() == '!' ? void(target = symbol('!')) : read(type.element);
        break;
      default: read(type.element);
    }
    fields(type);
    if (type.kind == Kind::Struct) members(type);
    const DataTypeId id = module.types.add(std::move(type));
    declare(types, name, id);
    if (target) addresses_.emplace_back(id, *target);
  }

  void members(DataType& type) {
    expect("{");
    while (next_line_in_braces()) {
      Member& member = type.members.emplace_back(Member{.name = name()});
      expect(":");
      read(member.type);
      fields(member);
    }
  }

  void variable() {
    const Symbol name = symbol('@');
    Variable variable{.name = name.name};
    expect("=");
    read(variable.storage);
    read(variable.type);
    fields(variable);
    declare(variables, name, module.variables.add(std::move(variable)));
  }

  void source() {
    const auto file = read<StringId>();
    std::string whole;
    expect("{");
    while (next_line_in_braces()) whole += quoted();
    sources_.grow_to(file) = module.strings.add(std::move(whole));
  }

  void function() {
    const size_t start = position();
    const bool is_entry = accept("entry");
    if (!accept("function")) fail_expecting("a declaration");
    const Symbol name = symbol('@');
    const FunctionId id = look_up(functions, name);
    if (is_entry && module.entry) fail(start, "a module has one entry point");
    if (is_entry) module.entry = id;
    module.functions[id] = text::parse_function(*this);
    module.functions[id].name = name.name;
  }

  std::vector<std::pair<DataTypeId, Symbol>> addresses_;  // each may point to a later type
  Table<StringId, StringId> sources_;                     // each file's text
};

}  // namespace

Module parse(std::string_view text, std::string_view name) {
  Module module = ModuleParser(text, name).run();
  if (const std::string faults = find_faults(module); !faults.empty()) fail_invalid("{}: invalid IR: {}", name, faults);
  return module;
}

}  // namespace weft::ir
