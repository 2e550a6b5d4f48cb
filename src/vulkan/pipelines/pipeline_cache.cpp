// A cache holds its header and nothing else: compiling is too quick to need one.
#include <cstring>

#include "vulkan/device/device.h"
#include "vulkan/device/properties.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {

struct PipelineCache {};

VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo*, const VkAllocationCallbacks* callbacks,
                             VkPipelineCache* out) {
  return create<PipelineCache>(device, callbacks, out);
}

void DestroyPipelineCache(VkDevice device, VkPipelineCache cache, const VkAllocationCallbacks* callbacks) {
  destroy(device, cache, callbacks);
}

VkResult GetPipelineCacheData(VkDevice, VkPipelineCache, size_t* size, void* data) {
  VkPipelineCacheHeaderVersionOne header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE};
  fill_uuid(header.pipelineCacheUUID);
  if (data && *size < sizeof header) {
    *size = 0;
    return VK_INCOMPLETE;
  }
  *size = sizeof header;
  if (data) std::memcpy(data, &header, sizeof header);
  return VK_SUCCESS;
}

VkResult MergePipelineCaches(VkDevice, VkPipelineCache, u32, const VkPipelineCache*) { return VK_SUCCESS; }

}  // namespace weft::vulkan
