#pragma once

#include <string>

#include "runtime/debugger.h"
#include "runtime/settings.h"
#include "vulkan/object.h"

namespace weft::vulkan {

/// What the environment asked for when the instance was made.
struct Settings {
  runtime::Engine engine = runtime::is_check_asked() ? runtime::Engine::Checker : runtime::default_engine();
  u32 threads = runtime::default_thread_count();
  u32 subgroup_size = runtime::default_subgroup_size();
  opt::DebugOptions debug = runtime::default_debug_options();
  std::string dump_folder{runtime::setting("WEFT_DUMP").value_or("")};

  bool checks() const { return engine == runtime::Engine::Checker; }
};

struct PhysicalDevice : Dispatchable {
  Allocator allocator;
  Settings settings;
};

struct Instance : Dispatchable {
  PhysicalDevice physical;
};

}  // namespace weft::vulkan
