// The names that a program gives through VK_EXT_debug_utils, which is the loader's. They are kept only where a log, a
// report or a pixel's history may show them.
#include <cstring>

#include "vulkan/commands/command_buffer.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/log.h"
#include "vulkan/pipelines/pipeline.h"

namespace weft::vulkan {

VkResult SetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT* info) {
  if (!from(device)->debugging.shows_names()) return VK_SUCCESS;
  const std::string name = info->pObjectName ? info->pObjectName : "";
  u64 object = info->objectHandle;
  if (info->objectType == VK_OBJECT_TYPE_PIPELINE && object != 0) {
    const Pipeline& pipeline = *reinterpret_cast<const Pipeline*>(object);
    object = reinterpret_cast<u64>(pipeline.named_part());
    if (!name.empty()) log(LogLevel::Pipelines, "named {} \"{}\"", pipeline.shader_names(), name);
  }
  from(device)->private_data.set_name(object, name);
  return VK_SUCCESS;
}

void CmdBeginDebugUtilsLabelEXT(VkCommandBuffer buffer, const VkDebugUtilsLabelEXT* label) {
  if (!from(buffer)->device.debugging.shows_names()) return;
  const std::span<char> name = from(buffer)->keep(label->pLabelName, std::strlen(label->pLabelName));
  from(buffer)->record(0, [=](Execution& execution) { execution.labels.emplace_back(name.begin(), name.end()); });
}

void CmdEndDebugUtilsLabelEXT(VkCommandBuffer buffer) {
  if (!from(buffer)->device.debugging.shows_names()) return;
  from(buffer)->record(0, [](Execution& execution) {
    if (!execution.labels.empty()) execution.labels.pop_back();
  });
}

}  // namespace weft::vulkan
