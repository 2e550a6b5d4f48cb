// weft stats: compiles a folder of shaders and reports on the code, or on how it has changed.
#include <algorithm>

#include "base/fail.h"
#include "cli/commands/corpus.h"
#include "cli/files.h"
#include "runtime/settings.h"

namespace weft::cli {
namespace {

std::string statistics_row(const ShaderStatistics& shader, std::string_view name) {
  std::string row;
  for (const u64 measure : shader.measures) row += fmt::format("{:>12} ", measure);
  return row + fmt::format("{:>12.2f}  {}\n", shader.milliseconds, name);
}

/// Rules by falling size of their count, without those whose count is zero.
std::string hits_table(std::string_view title, const std::map<std::string, u64>& now,
                       const std::map<std::string, u64>& old = {}) {
  std::map<std::string_view, i64> counts(now.begin(), now.end());
  for (const auto& [rule, hits] : old) counts[rule] -= static_cast<i64>(hits);
  std::vector<std::pair<std::string_view, i64>> rows(counts.begin(), counts.end());
  std::erase_if(rows, [](const auto& row) { return row.second == 0; });
  std::stable_sort(rows.begin(), rows.end(), [](auto a, auto b) { return std::abs(a.second) > std::abs(b.second); });
  std::string text = rows.empty() ? "" : fmt::format("\n{:>12}  rule\n", title);
  for (const auto& [rule, count] : rows)
    text += old.empty() ? fmt::format("{:>12}  {}\n", count, rule) : fmt::format("{:>+12}  {}\n", count, rule);
  return text;
}

std::string corpus_table(const CorpusStatistics& corpus) {
  std::string text, refusals;
  for (const char* measure : kMeasures) text += fmt::format("{:>12} ", measure);
  text += fmt::format("{:>12}  shader\n", "compile_ms");
  size_t compiled = 0;
  for (const auto& [name, shader] : corpus.shaders) {
    compiled += shader.refusal.empty();
    if (shader.refusal.empty()) text += statistics_row(shader, name);
    if (!shader.refusal.empty()) refusals += fmt::format("refused {}: {}\n", name, shader.refusal);
  }
  text += statistics_row(corpus.total(),
                         fmt::format("total of {} ({} refused)", compiled, corpus.shaders.size() - compiled));
  return text + hits_table("hits", corpus.rule_hits) + (refusals.empty() ? "" : "\n" + refusals);
}

std::string describe_change(const Measures& before, const Measures& after) {
  std::string text;
  for (size_t i = 0; i < kMeasures.size(); ++i) {
    if (before[i] == after[i]) continue;
    text += fmt::format("{}{} {} -> {}", text.empty() ? "" : ", ", kMeasures[i], before[i], after[i]);
    if (before[i] != 0)
      text += fmt::format(" ({:+.2f}%)", 100.0 * static_cast<double>(after[i]) / static_cast<double>(before[i]) - 100);
  }
  return text.empty() ? "the same" : text;
}

std::string changes_table(const CorpusStatistics& old, const CorpusStatistics& now) {
  const CorpusChanges changes(old, now);
  std::string text;
  for (const auto& [verdict, names] : {std::pair("helped", &changes.helped), {"hurt", &changes.hurt}})
    for (const std::string& name : *names)
      text += fmt::format("{} {}: {}\n", verdict, name,
                          describe_change(old.shaders.at(name).measures, now.shaders.at(name).measures));
  for (const std::string& name : changes.now_refused)
    text += fmt::format("now refused {}: {}\n", name, now.shaders.at(name).refusal);
  for (const auto& [verdict, names] :
       {std::pair("now compiled", &changes.now_compiled), {"added", &changes.added}, {"removed", &changes.removed}})
    for (const std::string& name : *names) text += fmt::format("{} {}\n", verdict, name);

  text += text.empty() ? fmt::format("Nothing changed in {} shaders.\n", now.shaders.size())
                       : fmt::format("{} helped, {} hurt; total: {}\n", changes.helped.size(), changes.hurt.size(),
                                     describe_change(changes.before, changes.after));
  return text + hits_table("change", now.rule_hits, old.rule_hits);
}

class StatsCommand : public Command {
  void declare(Arguments& arguments) override {
    SourceFlags& source = flags_.source;
    arguments
        .text("folder", "FOLDER", source.path,
              "Searched, with its subfolders, for *.spv and GLSL (*.comp, *.vert, ...)")
        .required();
    arguments.flag("--json", writes_json_, "Write JSON and not a table");
    arguments.text("--against", "OLD.json", against_, "Report the shaders helped and hurt since an earlier --json");
    arguments.text("-o,--output", "FILE", output_, "Write here and not to standard output");
    arguments.number("--every", 1, 1 << 20, flags_.every, "Take only every Nth shader");
    arguments.heading("Compiling");
    arguments.list("-D,--define", "NAME[=VALUE]", source.glsl.defines, "Define a GLSL macro in each shader");
    arguments.list("-I,--include", "FOLDER", source.glsl.include_folders, "Look here for each shader's #include files");
    arguments.flag("--fast-math", source.read.fast_math, "As for `weft run`");
    arguments.flag("--robust", flags_.is_robust, "Check the bounds of buffers");
    arguments.number("--subgroup-size", runtime::kMinSubgroupSize, runtime::kMaxSubgroupSize,
                     flags_.target.subgroup_size, "Overrides the size that WEFT_DUMP recorded");
  }

  int run() override {
    check_writable(output_);
    for (const std::string& source : corpus_files(flags_.source.path)) check_apart(output_, source);
    if (!writes_json_ && !against_.empty()) check_apart(output_, against_);
    const auto old = against_.empty() ? std::nullopt : std::optional(read_corpus_json(against_));
    const CorpusStatistics now = measure_corpus(flags_);
    if (writes_json_) {
      write_file(output_, corpus_to_json(now, old ? std::optional(CorpusChanges(*old, now)) : std::nullopt));
    } else {
      write_file(output_, old ? changes_table(*old, now) : corpus_table(now));
    }
    const auto has_compiled = [](const auto& shader) { return shader.second.refusal.empty(); };
    return std::any_of(now.shaders.begin(), now.shaders.end(), has_compiled) ? kSuccess : kFailure;
  }

  CorpusFlags flags_;
  std::string against_;
  std::string output_ = "-";
  bool writes_json_ = false;
};

const Registration kStatsCommand("stats", "Compile a folder of shaders; report code size, time and each rule's hits",
                                 make_command<StatsCommand>);

}  // namespace
}  // namespace weft::cli
