// weft_rule_compiler TABLE.cpp SOURCES.cpp FILE.rules...
//
// Writes the matcher's tables as C++, and beside them the text of the files, for the checks.
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "base/fail.h"
#include "rules/language/compiled_rules.h"

namespace weft::rules {
namespace {

std::string literal(u64 number) { return fmt::format("{}{}", number, number >> 63 != 0 ? "U" : ""); }
std::string literal(Kind kind) { return fmt::format("Kind({})", static_cast<u32>(kind)); }
std::string literal(ir::Type type) { return fmt::format("ir::Type({})", static_cast<u32>(type)); }

template <class T>
std::string literal(const std::array<T, 4>& it) {
  return fmt::format("{{{},{},{},{}}}", it[0], it[1], it[2], it[3]);
}

template <class... Fields>
std::string braced(const Fields&... fields) {
  return "{" + ((literal(fields) + ",") + ...) + "}";
}

std::string literal(const RuleRow& it) {
  return braced(it.first_node, it.first_typing, it.text_begin, it.text_end, it.typing_count, it.root, it.conditions_end,
                it.result, it.node_count, it.liberties);
}
std::string literal(const Node& it) { return braced(it.kind, it.code, it.type, it.flags, it.args, it.literal); }
std::string literal(const Step& it) { return braced(it.parent, it.operand, it.node, it.test); }
std::string literal(const Candidate& it) {
  return braced(it.rule, it.first_step, it.step_count, it.scope, it.root_liberties);
}
std::string literal(const State& it) { return braced(it.shape, it.candidate_count, it.first_candidate); }
std::string literal(const Transitions& it) { return braced(it.first, it.filters, it.extents); }
std::string literal(const LiteralShape& it) { return braced(it.bits, it.type, it.shape); }

std::string raw_string(std::string_view text) { return fmt::format("R\"rules({})rules\"", text); }

template <class T>
std::string array(std::string_view type, std::string_view name, const std::vector<T>& items) {
  constexpr size_t kItemsInLine = 16;
  std::string text = fmt::format("static constexpr {} {}[] = {{", type, name);
  for (size_t i = 0; i < items.size(); ++i) text += (i % kItemsInLine == 0 ? "\n" : "") + literal(items[i]) + ",";
  return text + "\n};\n";
}

std::string table_code(const CompiledRules& it) {
  return array("RuleRow", "kRules", it.rules) + array("Node", "kNodes", it.nodes) +
         array("Typing", "kTypings", it.typings) + "static constexpr char kText[] = " + raw_string(it.text) + ";\n" +
         array("Step", "kSteps", it.steps) + array("Candidate", "kCandidates", it.candidates) +
         array("u16", "kLists", it.candidate_lists) + array("State", "kStates", it.states) +
         array("Transitions", "kOps", it.ops) + array("u16", "kTransitions", it.transitions) +
         array("u8", "kFilters", it.filters) + array("LiteralShape", "kLiterals", it.literals) +
         fmt::format(
             "extern constinit const RuleTable kBuiltinRules = {{kRules, kNodes, kTypings, kText, kSteps, kCandidates, "
             "kLists, kStates, kOps, kTransitions, kFilters, kLiterals, {}}};\n",
             it.filter_count);
}

std::string sources_code(std::span<const Source> sources) {
  std::string text = "std::vector<Source> builtin_sources() {\n  return {\n";
  for (const Source& source : sources)
    text += fmt::format("{{{}, {}}},\n", raw_string(std::filesystem::path(source.name).filename().native()),
                        raw_string(source.text));
  return text + "  };\n}\n";
}

void write_code(const char* path, std::string_view header, std::string_view code) {
  std::ofstream file(path);
  file << fmt::format("// Generated from the *.rules files.\n#include \"{}\"\n\nnamespace weft::rules {{\n{}}}\n",
                      header, code);
  if (!file.flush()) fail_invalid("{}: cannot be written", path);
}

}  // namespace
}  // namespace weft::rules

int main(int count, char** words) try {
  namespace rules = weft::rules;
  if (count < 4) weft::fail_invalid("usage: weft_rule_compiler TABLE.cpp SOURCES.cpp FILE.rules...");
  std::vector<rules::Source> sources(count - 3);
  std::transform(words + 3, words + count, sources.begin(), rules::read_source);
  const rules::CompiledRules compiled(rules::read_rules(sources));
  rules::write_code(words[1], "rules/table.h", rules::table_code(compiled));
  rules::write_code(words[2], "rules/checks/reports.h", rules::sources_code(sources));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
