// What SPIRV-Tools does for us.
#include <spirv-tools/libspirv.hpp>

#include "base/fail.h"
#include "glsl/compile.h"

namespace weft::glsl {
namespace {

/// Keeps the first error.
struct Tools : spvtools::SpirvTools {
  Tools() : SpirvTools(SPV_ENV_VULKAN_1_3) {
    SetMessageConsumer([this](spv_message_level_t level, const char*, const spv_position_t& at, const char* message) {
      if (level > SPV_MSG_ERROR || !error.empty()) return;
      error = message;
      error.resize(error.find_last_not_of(" \n") + 1);
      line = at.line + 1;
    });
  }

  std::string error;
  size_t line = 0;
};

}  // namespace

void validate(std::span<const u32> words) {
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  Tools tools;
  if (!tools.Validate(words.data(), words.size(), options))
    fail_invalid("invalid SPIR-V, by SPIRV-Tools {}: {}", spvSoftwareVersionString(), tools.error);
}

std::vector<u32> assemble(std::string_view text, u32 version) {
  Tools tools;
  std::vector<u32> words;
  if (!tools.Assemble(text.data(), text.size(), &words))
    fail_invalid("SPIR-V assembly, line {}: {}", tools.line, tools.error);
  words[1] = version;
  return words;
}

std::string disassemble(std::span<const u32> words) {
  Tools tools;
  std::string text;
  if (!tools.Disassemble(words.data(), words.size(), &text))
    fail_unsupported("SPIRV-Tools {} cannot disassemble the module: {}", spvSoftwareVersionString(), tools.error);
  return text;
}

}  // namespace weft::glsl
