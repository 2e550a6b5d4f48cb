#include "vulkan/shader.h"

#include <cstring>

#include "spirv/reader.h"
#include "vulkan/device.h"
#include "vulkan/entry_points.h"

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
bool is_robust(const Device& device, const VkComputePipelineCreateInfo& info) {
  // A null descriptor is a buffer of no bytes.
  if (device.features.robustness2.nullDescriptor) return true;
  const bool by_default = device.features.v10.features.robustBufferAccess;
  constexpr auto kType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
  const auto* asked = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(info.stage.pNext, kType);
  if (!asked) asked = find_in_chain<VkPipelineRobustnessCreateInfoEXT>(info.pNext, kType);
  if (!asked) return by_default;
  const auto is_on = [&](VkPipelineRobustnessBufferBehaviorEXT behaviour) {
    if (behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT) return by_default;
    return behaviour != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
  };
  return is_on(asked->storageBuffers) || is_on(asked->uniformBuffers);
}

u64 hash_bytes(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

}  // namespace

Shader::Shader(const Device& device, const VkComputePipelineCreateInfo& info)
    : entry_point(info.stage.pName),
      is_checked(device.settings.checks()),
      options{.spec_overrides = spec_overrides(info.stage.pSpecializationInfo),
              .subgroup_size = subgroup_size(device, info.stage),
              .robust = is_robust(device, info)} {
  options.trusts_inner_indices = true;
  options.debug = device.settings.debug;
  if (!info.stage.module) fail_invalid("the pipeline has no shader module");
  words = from(info.stage.module)->words;
}

ir::Module Shader::read() const {
  spirv::ReadOptions how{.entry_point = entry_point, .stage = ir::Stage::Compute};
  how.keeps_variables = is_checked;
  return spirv::read(words, how);
}

std::string Shader::name() const {
  std::string rest = fmt::format("{} {} {}", entry_point, options.subgroup_size, options.robust);
  for (const opt::SpecOverride& given : options.spec_overrides)
    rest += fmt::format(" {}={}", given.constant_id, given.bits);
  const std::string_view module(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return fmt::format("{:012x}-{:08x}", hash_bytes(module) >> 16, hash_bytes(rest) >> 32);
}

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* callbacks, VkShaderModule* out) {
  if (info->codeSize == 0 || info->codeSize % sizeof(u32) != 0)
    fail_invalid("SPIR-V is one or more 4-byte words, but this module has {} bytes", info->codeSize);
  std::vector<u32> words(info->codeSize / sizeof(u32));
  std::memcpy(words.data(), info->pCode, info->codeSize);
  return create<ShaderModule>(device, callbacks, out, std::move(words));
}

void DestroyShaderModule(VkDevice device, VkShaderModule module, const VkAllocationCallbacks* callbacks) {
  destroy(device, module, callbacks);
}

}  // namespace weft::vulkan
