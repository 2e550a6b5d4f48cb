// What the compiler makes of a folder of shaders, for `weft stats`.
#pragma once

#include <array>
#include <map>

#include "cli/shader_flags.h"

namespace weft::cli {

/// In the order in which they decide whether a shader was helped or hurt.
inline constexpr std::array<const char*, 4> kMeasures = {"instructions", "spills", "reloads", "code_bytes"};
using Measures = std::array<u64, kMeasures.size()>;

struct ShaderStatistics {
  Measures measures{};
  double milliseconds = 0;  ///< From SPIR-V words to machine code.
  std::string refusal;      ///< Why it did not compile, if it did not.
};

struct CorpusStatistics {
  std::map<std::string, ShaderStatistics> shaders;  ///< By path within the folder.
  std::map<std::string, u64> rule_hits;             ///< By the rule's text.

  /// Of the shaders that compiled.
  ShaderStatistics total() const;
};

/// Names of shaders, by how they differ from an earlier run.
struct CorpusChanges {
  std::vector<std::string> helped, hurt, now_compiled, now_refused, added, removed;
  Measures before{}, after{};  ///< Totals of those that compiled both times.

  CorpusChanges(const CorpusStatistics& old, const CorpusStatistics& now);
};

struct CorpusFlags {
  SourceFlags source;  ///< Its path is the folder.
  TargetFlags target;
  bool is_robust = false;
  u32 every = 1;
};

/// The shaders in a folder, and WEFT_DUMP's records of them.
std::vector<std::string> corpus_files(const std::string& folder);

CorpusStatistics measure_corpus(const CorpusFlags& flags);

// JSON, in corpus_json.cpp.

std::string corpus_to_json(const CorpusStatistics& corpus, const std::optional<CorpusChanges>& changes);
CorpusStatistics read_corpus_json(const std::string& path);

/// How a pipeline was made, as WEFT_DUMP records it beside the module.
struct DumpedPipeline {
  std::string entry_point;
  u32 subgroup_size = 0;
  bool is_robust = false;
  std::vector<opt::SpecOverride> spec_overrides;
  std::optional<ir::Stage> stage;
};
DumpedPipeline read_pipeline_json(const std::string& path);

}  // namespace weft::cli
