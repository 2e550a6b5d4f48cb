// A set is one flat array of abi::Descriptor, in the order of its bindings. Kernels read it where it lies, so an
// update after binding needs nothing, and an update that runs past one binding lands in the next.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "ir/abi.h"
#include "vulkan/object.h"

namespace weft::vulkan {

struct BindingLayout {
  u32 number = 0;
  VkDescriptorType type{};
  u32 count = 0;  ///< Of descriptors. An inline block has one.
  u32 first = 0;
  u32 first_dynamic = 0;  ///< Among the set's dynamic buffers.
  u32 inline_offset = 0;
  u32 inline_bytes = 0;
  bool has_variable_count = false;
  /// Of buffers that are partially bound. No dispatch can tell which of them matter, so null ones are padded in the
  /// set.
  bool pads_null_buffers = false;
  std::vector<const abi::Sampler*> immutable_samplers;

  bool is_inline() const { return type == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK; }
  bool is_buffer() const {
    return type >= VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER && type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  }
  bool is_dynamic() const {
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  }
};

struct SetLayout {
  explicit SetLayout(const VkDescriptorSetLayoutCreateInfo& info);

  const BindingLayout* find(u32 number) const;
  /// Gives a set what it has before any write: immutable samplers, and padding.
  void initialise(std::span<abi::Descriptor> descriptors) const;

  std::vector<BindingLayout> bindings;  ///< By number.
  u32 descriptor_count = 0;
  u32 dynamic_count = 0;
  u32 inline_bytes = 0;
};

/// Sets, templates and pipeline layouts may outlive the handle that they were made from.
struct DescriptorSetLayout {
  std::shared_ptr<const SetLayout> layout;
};

struct PipelineLayout {
  std::vector<std::shared_ptr<const SetLayout>> sets;
};

}  // namespace weft::vulkan
