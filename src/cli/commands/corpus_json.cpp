#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "cli/commands/corpus.h"
#include "cli/files.h"

namespace weft::cli {
namespace {

template <class Reader>
auto read_json_file(const std::string& path, std::string_view expected, Reader reader) {
  constexpr u64 kMostBytes = 256 << 20;
  try {
    return reader(nlohmann::json::parse(read_file(path, kMostBytes)));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    fail_invalid("{}: this is not {}: {}", path, expected, message.substr(message.find("] ") + 2));
  }
}

nlohmann::json shader_to_json(const ShaderStatistics& shader) {
  if (!shader.refusal.empty()) return {{"refused", shader.refusal}};
  nlohmann::json json{{"compile_ms", shader.milliseconds}};
  for (size_t i = 0; i < kMeasures.size(); ++i) json[kMeasures[i]] = shader.measures[i];
  return json;
}

ShaderStatistics shader_from_json(const nlohmann::json& json) {
  ShaderStatistics shader{.milliseconds = json.value("compile_ms", 0.0), .refusal = json.value("refused", "")};
  for (size_t i = 0; i < kMeasures.size() && shader.refusal.empty(); ++i)
    json.at(kMeasures[i]).get_to(shader.measures[i]);
  return shader;
}

u32 parse_constant_id(const std::string& path, std::string_view text) {
  u32 id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  if (error != std::errc() || end != text.data() + text.size())
    fail_invalid("{}: '{}' is not a constant's id", path, text);
  return id;
}

ir::Stage parse_stage(const std::string& path, const std::string& name) {
  constexpr std::array<std::string_view, ir::kStageCount> kNames{"compute",         "vertex",   "tess_control",
                                                                 "tess_evaluation", "geometry", "fragment"};
  const auto* found = std::find(kNames.begin(), kNames.end(), name);
  if (found == kNames.end()) fail_invalid("{}: '{}' is not a stage", path, name);
  return static_cast<ir::Stage>(found - kNames.begin());
}

}  // namespace

std::string corpus_to_json(const CorpusStatistics& corpus, const std::optional<CorpusChanges>& changes) {
  nlohmann::json json{{"total", shader_to_json(corpus.total())}, {"rule_hits", corpus.rule_hits}};
  for (const auto& [name, shader] : corpus.shaders) json["shaders"][name] = shader_to_json(shader);
  if (changes)
    json["against"] = {
        {"helped", changes->helped},           {"hurt", changes->hurt},   {"now_compiled", changes->now_compiled},
        {"now_refused", changes->now_refused}, {"added", changes->added}, {"removed", changes->removed}};
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

CorpusStatistics read_corpus_json(const std::string& path) {
  return read_json_file(path, "what `weft stats --json` writes", [](const nlohmann::json& json) {
    CorpusStatistics corpus;
    for (const auto& shader : json.at("shaders").items())
      corpus.shaders[shader.key()] = shader_from_json(shader.value());
    json.at("rule_hits").get_to(corpus.rule_hits);
    return corpus;
  });
}

DumpedPipeline read_pipeline_json(const std::string& path) {
  return read_json_file(path, "a pipeline's record from WEFT_DUMP", [&](const nlohmann::json& json) {
    DumpedPipeline pipeline{json.value("entry_point", ""), json.value("subgroup_size", 0U),
                            json.value("robust", false)};
    const nlohmann::json constants = json.value("spec", nlohmann::json());
    for (const auto& constant : constants.items())
      pipeline.spec_overrides.push_back({parse_constant_id(path, constant.key()), constant.value().get<u64>()});
    if (json.contains("stage")) pipeline.stage = parse_stage(path, json.at("stage"));
    return pipeline;
  });
}

}  // namespace weft::cli
