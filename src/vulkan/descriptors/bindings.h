// From the sets that are bound to the bindings that a shader is given.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "vulkan/arena.h"
#include "vulkan/device/device_limits.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct BoundSet {
  std::span<const abi::Descriptor> descriptors;
  std::span<const abi::Descriptor> dynamic;  ///< The dynamic buffers again, moved by their offsets.
  bool is_pushed = false;
};

/// What the shaders of the next dispatch, or of the next draw, will read.
struct BindPoint {
  std::array<BoundSet, kMaxBoundSets> sets;
  std::array<std::byte, abi::kMaxPushBytes> push{};
  // Since the last draw.
  u32 changed_sets = 0;
  bool has_push_changed = true;
};

/// Where each of a shader's variables finds its descriptors.
class Slots {
 public:
  Slots(const Device& device, const ir::Module& module, const PipelineLayout& layout);

  /// A bit for each set that the shader uses.
  u32 sets() const { return sets_; }
  /// Indexed by variable.
  const abi::Binding* bind(const BindPoint& bound, Arena& arena) const;
  /// Whether a buffer is null where the program may not leave it so.
  bool lack_a_buffer(const abi::Binding* bindings) const;

  /// Bindings with a stand-in for each buffer that is lacking. The program is at fault, but it may never touch the
  /// buffer, and then it works on every GPU.
  struct Padded {
    std::vector<abi::Binding> bindings;
    std::vector<std::vector<abi::Descriptor>> descriptors;
  };
  /// The first time, it names the buffers that the `command` lacks.
  Padded pad(const abi::Binding* bindings, std::string_view command) const;

 private:
  struct Slot {
    ir::VariableId variable;
    u32 set = 0;
    u32 binding = 0;
    u32 first = 0;
    u32 count = 0;
    bool is_dynamic = false;
    bool pads_null_buffers = false;  ///< As BindingLayout does.
    bool needs_buffers = false;      ///< Whether a null one is a fault of the program's.

    abi::Binding bind(const BoundSet& bound, Arena& arena) const;
    bool lacks_a_buffer(const abi::Binding* bindings) const;
  };

  u32 binding_count() const { return slots_.empty() ? 0 : slots_.back().variable.index + 1; }

  std::vector<Slot> slots_;  ///< In the order of their variables.
  u32 sets_ = 0;
  mutable std::atomic_flag has_warned_;
};

}  // namespace weft::vulkan
