#pragma once

#include <string>

#include "check/suppressions.h"
#include "graphics/debug/inspection.h"
#include "runtime/coverage.h"
#include "runtime/settings.h"
#include "vulkan/object.h"

namespace weft::vulkan {

/// WEFT_CONFORMANCE_VERSION, for programs that hide a device without one. Otherwise 0, as Khronos has certified
/// nothing.
VkConformanceVersion stated_conformance_version();

/// What the environment asked for when the instance was made.
struct Settings {
  runtime::Engine engine = runtime::is_check_asked() ? runtime::Engine::Checker : runtime::default_engine();
  u32 threads = runtime::default_thread_count();
  u32 subgroup_size = runtime::default_subgroup_size();
  opt::DebugOptions debug = runtime::default_debug_options();
  graphics::Inspection inspection{checks(), runtime::default_pixel(), runtime::default_print_filter()};
  check::Suppressions suppressions = checks() ? check::Suppressions::read() : check::Suppressions();
  runtime::Coverage* coverage = runtime::default_coverage();
  std::string dump_folder{runtime::setting("WEFT_DUMP").value_or("")};
  VkConformanceVersion conformance_version = stated_conformance_version();

  bool checks() const { return engine == runtime::Engine::Checker; }
};

struct PhysicalDevice : Dispatchable {
  Allocator allocator;
  Settings settings;
  u32 minor_version = 0;  ///< Of the Vulkan that the program asked for.
};

struct Instance : Dispatchable {
  PhysicalDevice physical;
};

}  // namespace weft::vulkan
