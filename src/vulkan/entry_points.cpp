// Finds entry points by name, each inside a guard that lets no exception out.
#include "vulkan/entry_points.h"

#include "vulkan/commands/command_buffer.h"
#include "vulkan/device/device.h"

namespace weft::vulkan {
namespace {

template <size_t N>
struct CallName {
  constexpr CallName(const char (&given)[N]) { std::copy_n(given, N, text); }
  char text[N]{};
};

/// Calls `function`. A command has no result, so its failure waits for vkEndCommandBuffer.
template <CallName name, auto function, class Result, class First, class... Rest>
Result guarded(First first, Rest... rest) noexcept {
  try {
    return function(first, rest...);
  } catch (...) {
    [[maybe_unused]] const VkResult result = report_failure(name.text);
    if constexpr (std::is_same_v<Result, VkResult>) {
      return result;
    } else {
      if constexpr (std::is_same_v<First, VkCommandBuffer>) from(first)->result = result;
      return Result();
    }
  }
}

template <class Function>
struct Absent;

/// Programs load every function of a version, and some refuse to start if one is missing.
template <class Result, class... Args>
struct Absent<Result (*)(Args...)> {
  static Result call(Args...) { fail_unsupported("Weft has no sparse memory and no YCbCr conversion"); }
};

template <CallName name, auto function, class Pointer>
PFN_vkVoidFunction guard() {
  return reinterpret_cast<PFN_vkVoidFunction>(Pointer{guarded<name, function>});
}

enum class Level : u8 { Global, Instance, Physical, Device };

struct EntryPoint {
  std::string_view name;
  Level level;
  Extension extension;
  u32 minor_version;  ///< The first of Vulkan 1 to have it.
  PFN_vkVoidFunction (*function)();
};

#define ROW(level, shown, extension, minor, name, function) \
  {shown, Level::level, Extension::extension, minor, guard<"vk" #name, function, PFN_vk##name>},
#define EXTENDED(level, name, extension) ROW(level, "vk" #name, extension, 0, name, name)
#define ADDED(level, name, minor) ROW(level, "vk" #name, None, minor, name, name)
#define ENTRY(level, name) ADDED(level, name, 0)
#define PROMOTED(level, name, suffix, extension) \
  ADDED(level, name, promoted_in(Extension::extension)) ROW(level, "vk" #name #suffix, extension, 0, name, name)
#define ABSENT(name, minor) ROW(Device, "vk" #name, None, minor, name, Absent<PFN_vk##name>::call)
constexpr EntryPoint kEntryPoints[] = {
#include "vulkan/entry_points.def"
};
#undef ROW

template <class Filter>
PFN_vkVoidFunction find_function(std::string_view name, Filter admits) {
  for (const EntryPoint& entry : kEntryPoints)
    if (entry.name == name) return admits(entry) ? entry.function() : nullptr;
  return nullptr;
}

}  // namespace

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name) {
  return find_function(name, [&](const EntryPoint& entry) { return instance || entry.level == Level::Global; });
}

PFN_vkVoidFunction find_physical_device_function(const char* name) {
  return find_function(name, [](const EntryPoint& entry) { return entry.level == Level::Physical; });
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  const Device& own = *from(device);
  return find_function(name, [&](const EntryPoint& entry) {
    if (own.features.maintenance5.maintenance5 && entry.minor_version > own.minor_version) return false;
    return entry.level == Level::Device &&
           (entry.extension == Extension::None || own.extensions[static_cast<size_t>(entry.extension)]);
  });
}

}  // namespace weft::vulkan
