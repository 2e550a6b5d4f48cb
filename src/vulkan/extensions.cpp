#include "vulkan/extensions.h"

#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

struct ExtensionInfo {
  std::string_view name;
  u32 version;
};

#define EXTENSION(name, stem) {VK_##stem##_EXTENSION_NAME, VK_##stem##_SPEC_VERSION},
constexpr ExtensionInfo kInstanceExtensions[] = {
    // clang-format off
    EXTENSION(, KHR_EXTERNAL_FENCE_CAPABILITIES)
    EXTENSION(, KHR_EXTERNAL_MEMORY_CAPABILITIES)
    EXTENSION(, KHR_EXTERNAL_SEMAPHORE_CAPABILITIES)
    EXTENSION(, KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2)
    // clang-format on
};
constexpr ExtensionInfo kDeviceExtensions[] = {
#include "vulkan/extensions.def"
};
#undef EXTENSION

size_t index_of_extension(std::span<const ExtensionInfo> known, std::string_view name) {
  for (size_t i = 0; i < known.size(); ++i)
    if (known[i].name == name) return i;
  fail(VK_ERROR_EXTENSION_NOT_PRESENT, "Weft lacks {}", name);
}

VkResult list_extensions(std::span<const ExtensionInfo> known, const char* layer, u32* count,
                         VkExtensionProperties* properties) {
  if (layer) fail(VK_ERROR_LAYER_NOT_PRESENT, "{} is not part of the driver", layer);
  return list(known.size(), count, properties, [&](VkExtensionProperties& out, u32 i) {
    set_text(out.extensionName, known[i].name);
    out.specVersion = known[i].version;
  });
}

}  // namespace

void check_instance_extensions(std::span<const char* const> names) {
  for (const char* name : names) index_of_extension(kInstanceExtensions, name);
}

Extensions device_extensions(std::span<const char* const> names) {
  Extensions enabled;
  for (const char* name : names) enabled.set(index_of_extension(kDeviceExtensions, name));
  return enabled;
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, u32* count, VkExtensionProperties* properties) {
  return list_extensions(kInstanceExtensions, layer, count, properties);
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice, const char* layer, u32* count,
                                            VkExtensionProperties* properties) {
  return list_extensions(kDeviceExtensions, layer, count, properties);
}

}  // namespace weft::vulkan
