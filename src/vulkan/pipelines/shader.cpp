#include "vulkan/pipelines/shader.h"

#include <cstring>

#include "spirv/reader.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/log.h"

namespace weft::vulkan {
namespace {

std::vector<opt::SpecOverride> spec_overrides(const VkSpecializationInfo* info) {
  std::vector<opt::SpecOverride> overrides;
  if (!info) return overrides;
  for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
    if (entry.offset > info->dataSize || entry.size > info->dataSize - entry.offset)
      fail_invalid("specialisation constant {} lies past the end of its {} bytes of data", entry.constantID,
                   info->dataSize);
    u64 bits = 0;
    std::copy_n(static_cast<const u8*>(info->pData) + entry.offset, std::min(entry.size, sizeof bits),
                reinterpret_cast<u8*>(&bits));
    overrides.push_back({entry.constantID, bits});
  }
  return overrides;
}

u32 subgroup_size(const Device& device, const VkPipelineShaderStageCreateInfo& stage) {
  const auto* required = find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  return required ? required->requiredSubgroupSize : device.settings.subgroup_size;
}

/// Weft has one kind of robustness, the strictest, and images always have it.
bool is_robust(const Device& device, const void* stage_chain, const void* pipeline_chain) {
  // A null descriptor is a buffer of no bytes.
  if (device.features.robustness2.nullDescriptor) return true;
  const bool by_default = device.features.v10.features.robustBufferAccess;
  constexpr auto kType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
  const auto* asked = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(stage_chain, kType);
  if (!asked) asked = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(pipeline_chain, kType);
  if (!asked) return by_default;
  const auto is_on = [&](VkPipelineRobustnessBufferBehaviorEXT behaviour) {
    if (behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT) return by_default;
    return behaviour != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
  };
  return is_on(asked->storageBuffers) || is_on(asked->uniformBuffers);
}

struct StageInfo {
  VkShaderStageFlagBits bit;
  std::string_view name;
};
/// In the order of ir::Stage.
constexpr StageInfo kStages[ir::kStageCount] = {
    {VK_SHADER_STAGE_COMPUTE_BIT, "compute"},
    {VK_SHADER_STAGE_VERTEX_BIT, "vertex"},
    {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, "tess_control"},
    {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, "tess_evaluation"},
    {VK_SHADER_STAGE_GEOMETRY_BIT, "geometry"},
    {VK_SHADER_STAGE_FRAGMENT_BIT, "fragment"},
};

ir::Stage stage_of(VkShaderStageFlagBits bit) {
  for (u32 i = 0; i < ir::kStageCount; ++i)
    if (kStages[i].bit == bit) return static_cast<ir::Stage>(i);
  fail_unsupported("Weft has no shader stage {:#x}", static_cast<u32>(bit));
}

std::span<const u32> words_of(const VkShaderModuleCreateInfo& info) {
  if (info.codeSize == 0 || info.codeSize % sizeof(u32) != 0)
    fail_invalid("SPIR-V is one or more 4-byte words, but this module has {} bytes", info.codeSize);
  return {info.pCode, info.codeSize / sizeof(u32)};
}

std::span<const u32> words_of(const VkPipelineShaderStageCreateInfo& info) {
  if (info.module) return from(info.module)->words;
  const auto* given = find_in_chain<VkShaderModuleCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  if (!given) fail_invalid("the pipeline has no shader module");
  return words_of(*given);
}

u64 hash_bytes(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

}  // namespace

Shader::Shader(const Device& device, const VkPipelineShaderStageCreateInfo& info, const void* pipeline_chain)
    : words(words_of(info)),
      stage(stage_of(info.stage)),
      entry_point(info.pName),
      is_checked(device.settings.checks()),
      options{.spec_overrides = spec_overrides(info.pSpecializationInfo),
              .subgroup_size = subgroup_size(device, info),
              .robust = is_robust(device, info.pNext, pipeline_chain)} {
  options.trusts_inner_indices = true;
  options.debug = device.settings.debug;
}

ir::Module Shader::read() const {
  spirv::ReadOptions how{.entry_point = entry_point, .stage = stage};
  how.keeps_variables = is_checked;
  return spirv::read(words, how);
}

ir::Module Shader::read_to_run(const Device& device) const {
  ir::Module module = read();
  static std::atomic_flag has_warned;
  if (device.settings.coverage && !device.settings.coverage->count(module) && !has_warned.test_and_set())
    log(LogLevel::Faults, "coverage leaves out shaders with no line numbers, such as {}: compile them with -g", name());
  return module;
}

std::string names_of(std::span<const Shader> shaders) {
  std::string names;
  for (const Shader& shader : shaders) names += (names.empty() ? "" : " + ") + shader.name();
  return names;
}

std::string_view Shader::stage_name() const { return kStages[static_cast<u32>(stage)].name; }

std::string Shader::name() const {
  std::string rest = fmt::format("{} {} {}", entry_point, options.subgroup_size, options.robust);
  if (stage != ir::Stage::Compute) rest += fmt::format(" {}", stage_name());
  for (const opt::SpecOverride& given : options.spec_overrides)
    rest += fmt::format(" {}={}", given.constant_id, given.bits);
  const std::string_view module(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return fmt::format("{:012x}-{:08x}", hash_bytes(module) >> 16, hash_bytes(rest) >> 32);
}

std::string Shader::identity() const {
  const opt::DebugOptions& debug = options.debug;
  std::string bytes = fmt::format("{} {} {} {} {}", words.size(), options.subgroup_size, options.robust, debug.prints,
                                  debug.timeout_seconds);
  if (const auto& only = debug.print_only) bytes += fmt::format(" {},{},{}", (*only)[0], (*only)[1], (*only)[2]);
  for (const opt::SpecOverride& given : options.spec_overrides)
    bytes += fmt::format(" {}={}", given.constant_id, given.bits);
  return bytes.append(";").append(reinterpret_cast<const char*>(words.data()), words.size_bytes()).append(entry_point);
}

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* callbacks, VkShaderModule* out) {
  std::vector<u32> words(words_of(*info).size());
  std::memcpy(words.data(), info->pCode, info->codeSize);
  return create<ShaderModule>(device, callbacks, out, std::move(words));
}

void DestroyShaderModule(VkDevice device, VkShaderModule module, const VkAllocationCallbacks* callbacks) {
  destroy(device, module, callbacks);
}

}  // namespace weft::vulkan
