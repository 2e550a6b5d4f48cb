#include "vulkan/device/extensions.h"

#include <vector>

#include "vulkan/entry_points.h"
#include "vulkan/present/surface.h"

namespace weft::vulkan {
namespace {

struct ExtensionInfo {
  std::string_view name;
  u32 version;
};

#define EXTENSION(name, stem, ...) {VK_##stem##_EXTENSION_NAME, VK_##stem##_SPEC_VERSION},
constexpr ExtensionInfo kDeviceExtensions[] = {
#include "vulkan/device/extensions.def"
};

std::vector<ExtensionInfo> instance_extensions() {
  // clang-format off
  std::vector<ExtensionInfo> known{
      EXTENSION(, EXT_HEADLESS_SURFACE)
      EXTENSION(, KHR_DEVICE_GROUP_CREATION)
      EXTENSION(, KHR_EXTERNAL_FENCE_CAPABILITIES)
      EXTENSION(, KHR_EXTERNAL_MEMORY_CAPABILITIES)
      EXTENSION(, KHR_EXTERNAL_SEMAPHORE_CAPABILITIES)
      EXTENSION(, KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2)
      EXTENSION(, KHR_GET_SURFACE_CAPABILITIES_2)
      EXTENSION(, KHR_SURFACE)
  };
  if (has_wayland()) known.insert(known.end(), {EXTENSION(, KHR_WAYLAND_SURFACE)});
  if (has_xcb()) known.insert(known.end(), {EXTENSION(, KHR_XCB_SURFACE)});
  if (has_xlib()) known.insert(known.end(), {EXTENSION(, KHR_XLIB_SURFACE)});
  // clang-format on
  return known;
}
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
  for (const char* name : names) index_of_extension(instance_extensions(), name);
}

Extensions device_extensions(std::span<const char* const> names) {
  Extensions enabled;
  for (const char* name : names) enabled.set(index_of_extension(kDeviceExtensions, name));
  return enabled;
}

VkResult EnumerateInstanceExtensionProperties(const char* layer, u32* count, VkExtensionProperties* properties) {
  return list_extensions(instance_extensions(), layer, count, properties);
}

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice, const char* layer, u32* count,
                                            VkExtensionProperties* properties) {
  return list_extensions(kDeviceExtensions, layer, count, properties);
}

}  // namespace weft::vulkan
