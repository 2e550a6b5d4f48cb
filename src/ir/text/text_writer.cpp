#include "ir/text/text_writer.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace weft::ir::text {
namespace {

std::string float_literal(Type type, u64 bits) {
  const double value = float_value(type, bits);
  if (std::isnan(value)) return bits == float_bits(type, NAN) ? "nan" : fmt::format("{:#x}", bits);
  std::string digits = type == Type::F64 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
  return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

std::string integer_literal(Type type, u64 bits) {
  constexpr i64 kReadable = 1 << 16;
  const i64 value = sign_extend(type, bits);
  return value >= -kReadable && value <= kReadable ? fmt::format("{}", value) : fmt::format("{:#x}", bits);
}

}  // namespace

Writer::Writer(const Module* module) : module_(module) {
  if (module == nullptr) return;
  functions_ = symbols_of(module->functions);
  variables_ = symbols_of(module->variables);
  types_ = symbols_of(module->types);
  specs_ = symbols_of(module->spec_values);
}

template <class Key, class T>
std::vector<std::string> Writer::symbols_of(const Table<Key, T>& table) {
  std::vector<std::string> symbols;
  std::unordered_map<std::string_view, u32> uses;
  for (const T& item : table) {
    bool is_declared = true;
    if constexpr (requires { is_inline(item); }) is_declared = !is_inline(item);
    const u32 earlier = is_declared ? uses[item.name]++ : 0;
    if (item.name.empty()) {
      write(earlier);
    } else {
      name(item.name);
      if (earlier != 0) put(".{}", earlier);
    }
    symbols.push_back(std::exchange(out, {}));
  }
  return symbols;
}

void Writer::symbol(char sigil, u32 index, const std::vector<std::string>& symbols) {
  out += sigil;
  if (index < symbols.size()) {
    out += symbols[index];
  } else {
    put("{}{}", module_ != nullptr ? "?" : "", static_cast<i32>(index));
  }
}

void Writer::space() {
  if (!out.empty() && out.back() != '[' && out.back() != '(') out += ' ';
}

void Writer::quoted(std::string_view text) {
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\') {
      put("\\{}", c);
    } else if (c == '\n') {
      out += "\\n";
    } else if (static_cast<u8>(c) < ' ' || c == '\x7f') {
      put("\\x{:02x}", static_cast<u8>(c));
    } else {
      out += c;
    }
  }
  out += '"';
}

void Writer::name(std::string_view text) {
  if (text.empty() || is_digit(text[0]) || !std::all_of(text.begin(), text.end(), is_word_letter)) return quoted(text);
  out += text;
}

void Writer::type(Type type, bool is_vector) {
  if (is_vector) return put("<{}>", name_of(type));
  write(type);
}

void Writer::literal(Type literal_type, u64 bits, bool is_vector) {
  const std::string digits = literal_type == Type::Bool ? (bits != 0 ? "true" : "false")
                             : is_float(literal_type)   ? float_literal(literal_type, bits)
                                                        : integer_literal(literal_type, bits);
  out += digits;
  const bool is_implied = literal_type == Type::Bool || literal_type == Type::I32 ||
                          (literal_type == Type::F32 && !digits.starts_with("0x"));
  if (is_implied && !is_vector) return;
  out += ':';
  type(literal_type, is_vector);
}

void Writer::bit_names(u32 bits, Names names, char separator) {
  for (u32 bit = 0; bits >> bit != 0; ++bit) {
    if ((bits >> bit & 1) == 0) continue;
    if (bit < names.size() && !names[bit].empty()) {
      out += names[bit];
    } else {
      put("{:#x}", 1U << bit);
    }
    if (bits >> bit != 1) out += separator;
  }
}

bool Writer::is_inline(const DataType& type) {
  return type.kind == DataType::Kind::Scalar && type.name.empty() && !type.has_layout &&
         (is_int(type.scalar) || !type.is_signed);
}

bool Writer::is_inline(const SpecValue& value) { return value.op == Op::Const && value.name.empty(); }

void Writer::write(DataTypeId id) {
  if (module_ == nullptr || !module_->types.contains(id) || !is_inline(module_->types[id]))
    return symbol('!', id.index, types_);
  const DataType& type = module_->types[id];
  if (is_int(type.scalar) && !type.is_signed) return put("u{}", bit_width(type.scalar));
  write(type.scalar);
}

void Writer::write(SpecId id) {
  if (!id) return put("none");
  if (module_ == nullptr || !module_->spec_values.contains(id) || !is_inline(module_->spec_values[id]))
    return symbol('$', id.index, specs_);
  literal(module_->spec_values[id].type, module_->spec_values[id].bits);
}

void Writer::write(StringId id) {
  if (module_ == nullptr || !module_->strings.contains(id)) return symbol('#', id.index, {});
  quoted(module_->strings[id]);
}

void Writer::write(const std::vector<u8>& bytes) {
  out += '"';
  for (const u8 byte : bytes) put("{:02x}", byte);
  out += '"';
}

}  // namespace weft::ir::text
