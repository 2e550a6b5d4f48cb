#pragma once

#include "runtime/kernel.h"
#include "vulkan/profile.h"
#include "vulkan/shader.h"

namespace weft::vulkan {

struct Pipeline {
  /// Where one of the kernel's variables finds its descriptors.
  struct Slot {
    ir::VariableId variable;
    u32 set = 0;
    u32 first = 0;
    u32 count = 0;
    bool is_dynamic = false;
    bool pads_null_buffers = false;  ///< As BindingLayout does.
    bool needs_buffers = false;      ///< Whether a null one is a fault of the program's.
  };

  Pipeline(const Device& device, const Shader& shader, ir::Module module, const PipelineLayout& layout);

  void dispatch(const abi::Launch& launch, runtime::Pool& pool) const;
  /// Only for a shader without loops: with them, the last dispatch's time says nothing sure of the next one's.
  runtime::Estimate estimate(const abi::Launch& launch) const;
  u64 invocations(const abi::Launch& launch) const;
  /// The length of Launch::bindings.
  u32 binding_count() const { return slots.empty() ? 0 : slots.back().variable.index + 1; }

  const std::vector<Slot> slots;  ///< In the order of their variables.

 private:
  void run(const abi::Launch& launch, runtime::Pool& pool) const;
  void run_padded(abi::Launch launch, runtime::Pool& pool) const;

  const Device& device_;
  const std::string name_;  ///< Empty unless it may be shown.
  const bool has_loops_;
  const runtime::Kernel kernel_;
  PipelineTimes* const times_;  ///< Null unless they are logged.
  mutable std::atomic_flag has_warned_;
};

}  // namespace weft::vulkan
