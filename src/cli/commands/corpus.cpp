#include "cli/commands/corpus.h"

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "cli/files.h"
#include "compiler/compile.h"
#include "graphics/lone_shader.h"
#include "rules/matcher.h"

namespace weft::cli {
namespace {

std::vector<std::filesystem::path> find_shaders(const std::string& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator it(folder, error), end; !error && it != end; it.increment(error)) {
    const bool is_shader = has_extension(it->path().native(), ".spv") || glsl::stage_of(it->path()).has_value();
    std::error_code ignored;
    if (is_shader && !it->is_directory(ignored)) paths.push_back(it->path());
  }
  if (error) fail_invalid("{}: {}", folder, error.message());
  if (paths.empty()) fail_invalid("{}: there are no *.spv or GLSL files in this folder", folder);
  std::sort(paths.begin(), paths.end());
  return paths;
}

DumpedPipeline pipeline_beside(std::filesystem::path path) {
  const bool is_dumped =
      has_extension(path.native(), ".spv") && std::filesystem::exists(path.replace_extension(".json"));
  return is_dumped ? read_pipeline_json(path) : DumpedPipeline();
}

ShaderStatistics measure_shader(const std::filesystem::path& path, CorpusFlags flags, std::span<u64> rule_hits) {
  const DumpedPipeline pipeline = pipeline_beside(path);
  flags.source.path = path;
  flags.source.read.entry_point = pipeline.entry_point;
  flags.source.read.stage = pipeline.stage;
  if (flags.target.subgroup_size == 0) flags.target.subgroup_size = pipeline.subgroup_size;
  const std::vector<u32> words = flags.source.load_words();

  const auto start = std::chrono::steady_clock::now();
  ir::Module module = spirv::read(words, flags.source.read);
  opt::Options options = flags.target.options_for(module);
  options.spec_overrides = pipeline.spec_overrides;
  options.robust = flags.is_robust || pipeline.is_robust;
  options.trusts_inner_indices = true;
  options.rule_hits = rule_hits;
  graphics::Shader kernel = graphics::kernel_of_lone_shader({std::move(module), options});
  const compiler::Statistics counts = compiler::compile(std::move(kernel.module), kernel.options).statistics;
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  return {{counts.instructions, counts.spills, counts.reloads, counts.code_bytes}, time.count()};
}

void add_measures(Measures& total, const Measures& part) {
  for (size_t i = 0; i < total.size(); ++i) total[i] += part[i];
}

}  // namespace

std::vector<std::string> corpus_files(const std::string& folder) {
  std::vector<std::string> files;
  for (std::filesystem::path& path : find_shaders(folder)) {
    files.push_back(path);
    if (has_extension(path.native(), ".spv")) files.push_back(path.replace_extension(".json"));
  }
  return files;
}

CorpusStatistics measure_corpus(const CorpusFlags& flags) {
  flags.target.options_for({});  // a bad flag is the user's mistake, not each shader's
  const std::vector<std::filesystem::path> paths = find_shaders(flags.source.path);
  CorpusStatistics corpus;
  std::vector<u64> total_hits(rules::rule_count());
  for (size_t i = 0; i < paths.size(); i += flags.every) {
    ShaderStatistics& shader = corpus.shaders[paths[i].lexically_relative(flags.source.path)];
    try {
      std::vector<u64> hits = total_hits;
      shader = measure_shader(paths[i], flags, hits);
      total_hits = std::move(hits);
    } catch (const Error& error) {
      shader.refusal = error.what();
    }
  }
  for (u32 rule = 0; rule < total_hits.size(); ++rule)
    corpus.rule_hits[std::string(rules::rule_text(rule))] = total_hits[rule];
  return corpus;
}

ShaderStatistics CorpusStatistics::total() const {
  ShaderStatistics sum;
  for (const auto& [name, shader] : shaders) {
    add_measures(sum.measures, shader.measures);
    sum.milliseconds += shader.milliseconds;
  }
  return sum;
}

CorpusChanges::CorpusChanges(const CorpusStatistics& old, const CorpusStatistics& now) {
  for (const auto& [name, shader] : old.shaders)
    if (!now.shaders.contains(name)) removed.push_back(name);
  for (const auto& [name, shader] : now.shaders) {
    const auto earlier = old.shaders.find(name);
    if (earlier == old.shaders.end()) {
      added.push_back(name);
    } else if (shader.refusal.empty() != earlier->second.refusal.empty()) {
      (shader.refusal.empty() ? now_compiled : now_refused).push_back(name);
    } else {
      const Measures& was = earlier->second.measures;
      add_measures(before, was);
      add_measures(after, shader.measures);
      if (shader.measures != was) (shader.measures < was ? helped : hurt).push_back(name);
    }
  }
}

}  // namespace weft::cli
