#include "rules/language/rule.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/fail.h"
#include "rules/language/instance.h"

namespace weft::rules {

std::string Rule::describe(Typing typing) const {
  std::string description;
  for (u32 variable = 0; variable < kMaxTypeVariables; ++variable) {
    const ir::Type own = type_at(typing, variable);
    if (std::none_of(typings.begin(), typings.end(), [&](Typing other) { return type_at(other, variable) != own; }))
      continue;
    if (!description.empty()) description += '/';
    description += ir::name_of(own);
  }
  return description.empty() ? std::string(ir::name_of(type(typing, root))) : description;
}

bool can_have_type(const Node& literal, ir::Type type) {
  if (literal.kind != Kind::Integer) return literal.kind == Kind::Real ? ir::is_float(type) : ir::is_int(type);
  const u64 bits = literal_bits(literal, type);
  const bool fits_signed = static_cast<u64>(ir::sign_extend(type, bits)) == literal.literal;
  return !ir::is_float(type) && (fits_signed || (bits == literal.literal && type != ir::Type::Bool));
}

std::vector<Rule> read_rules(std::span<const Source> sources) {
  SyntaxReader reader;
  std::vector<Rule> rules;
  for (const Source& source : sources) {
    for (const RuleSyntax& syntax : reader.read(source)) {
      Rule& rule = rules.emplace_back(check_rule(syntax));
      if (!relies_on_cpu_results(rule)) rule.scope |= kOnGpus;
    }
  }
  return rules;
}

Source read_source(const std::string& path) {
  constexpr size_t kMaxBytes = 1 << 20;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(kMaxBytes + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) fail_invalid("{}: {}", path, std::strerror(errno));
  if (text.size() > kMaxBytes) fail_limit("{}: a file of rules may have at most {} bytes", path, kMaxBytes);
  return {path, std::move(text)};
}

}  // namespace weft::rules
