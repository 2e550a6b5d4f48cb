#include "vulkan/pipelines/graphics_pipeline.h"

#include "vulkan/device/device.h"

namespace weft::vulkan {
namespace {

std::vector<graphics::Shader> read_all(const Device& device, std::span<const Shader> shaders) {
  std::vector<graphics::Shader> all;
  for (const Shader& shader : shaders)
    all.push_back({shader.read_to_run(device), shader.options, device.settings.coverage ? "" : shader.identity(),
                   shader.is_checked ? "shader " + shader.name() : ""});
  return all;
}

}  // namespace

std::vector<Shader> GraphicsPipeline::shaders_of(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  std::vector<Shader> shaders;
  for (const VkPipelineShaderStageCreateInfo& stage : std::span(info.pStages, info.stageCount))
    if (stage.stage != VK_SHADER_STAGE_FRAGMENT_BIT || !always_discards(info))
      shaders.emplace_back(device, stage, info.pNext);
  return shaders;
}

// The checker takes only the shaders. The rasteriser's own routines run as they otherwise would.
GraphicsPipeline::GraphicsPipeline(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                                   std::span<const Shader> shaders)
    : state(info),
      linked(read_all(device, shaders), device.settings.checks() ? runtime::default_engine() : device.settings.engine,
             device.settings.inspection, device.debugging.shows_names() ? names_of(shaders) : "") {
  for (u32 stage = 0; stage < ir::kStageCount; ++stage)
    if (const ir::Module* module = linked.interface(static_cast<ir::Stage>(stage)))
      slots[stage].emplace(device, *module, *from(info.layout));
  if (state.decides_code()) linked.prepare(state.fixed.state, state.fixed.vertex_input, device.scheduler.pool());
}

}  // namespace weft::vulkan
