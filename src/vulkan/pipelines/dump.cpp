#include "vulkan/pipelines/dump.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/output_file.h"
#include "compiler/compile.h"
#include "compiler/pipeline.h"
#include "ir/text/text.h"
#include "vulkan/log.h"

namespace weft::vulkan {
namespace {

std::string specialisation_json(const Shader& shader) {
  auto spec = nlohmann::ordered_json::object();
  for (const opt::SpecOverride& given : shader.options.spec_overrides)
    spec[std::to_string(given.constant_id)] = given.bits;
  const nlohmann::ordered_json all{{"stage", shader.stage_name()},
                                   {"entry_point", shader.entry_point},
                                   {"subgroup_size", shader.options.subgroup_size},
                                   {"robust", shader.options.robust},
                                   {"spec", spec}};
  return all.dump(2) + "\n";
}

std::string optimised_ir(const Shader& shader) {
  ir::Module module = shader.read();
  compiler::prepare_for_cpu(module, shader.options);
  return ir::print(module);
}

}  // namespace

void dump(const Shader& shader, const std::string& folder) {
  const std::string stem = folder + "/" + shader.name();
  try {
    std::filesystem::create_directories(folder);
    OutputFile(stem + ".spv").write({reinterpret_cast<const char*>(shader.words.data()), shader.words.size_bytes()});
    OutputFile(stem + ".json").write(specialisation_json(shader));
    if (shader.stage != ir::Stage::Compute) return;
    OutputFile(stem + ".ir").write(optimised_ir(shader));
    if (compiler::is_supported())
      OutputFile(stem + ".s").write(compiler::compile(shader.read(), shader.options, true).listing);
  } catch (const std::exception& error) {
    log(LogLevel::Faults, "WEFT_DUMP: {}: {}", stem, error.what());
  }
}

}  // namespace weft::vulkan
