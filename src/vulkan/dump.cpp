#include "vulkan/dump.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "ir/fail.h"
#include "ir/text.h"
#include "opt/pipeline.h"
#include "vulkan/log.h"
#include "x86/compile.h"

namespace weft::vulkan {
namespace {

/// Other threads and processes may be saving the same file, so it appears whole or not at all.
void save_whole(const std::string& path, std::string_view bytes) {
  const std::string partial = fmt::format("{}.{}.part", path, gettid());
  std::ofstream file(partial, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) {
    std::filesystem::remove(partial);
    fail_invalid("cannot write {}", path);
  }
  std::filesystem::rename(partial, path);
}

std::string specialisation_json(const Shader& shader) {
  auto spec = nlohmann::ordered_json::object();
  for (const opt::SpecOverride& given : shader.options.spec_overrides)
    spec[std::to_string(given.constant_id)] = given.bits;
  const nlohmann::ordered_json all{{"entry_point", shader.entry_point},
                                   {"subgroup_size", shader.options.subgroup_size},
                                   {"robust", shader.options.robust},
                                   {"spec", spec}};
  return all.dump(2) + "\n";
}

std::string optimised_ir(const Shader& shader) {
  ir::Module module = shader.read();
  opt::prepare_for_cpu(module, shader.options);
  return ir::print(module);
}

}  // namespace

void dump(const Shader& shader, const std::string& folder) {
  const std::string stem = folder + "/" + shader.name();
  try {
    std::filesystem::create_directories(folder);
    save_whole(stem + ".spv", {reinterpret_cast<const char*>(shader.words.data()), shader.words.size_bytes()});
    save_whole(stem + ".json", specialisation_json(shader));
    save_whole(stem + ".ir", optimised_ir(shader));
    if (x86::is_supported()) save_whole(stem + ".s", x86::compile(shader.read(), shader.options, true).listing);
  } catch (const std::exception& error) {
    log(LogLevel::Faults, "WEFT_DUMP: {}: {}", stem, error.what());
  }
}

}  // namespace weft::vulkan
