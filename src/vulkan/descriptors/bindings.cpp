#include "vulkan/descriptors/bindings.h"

#include <algorithm>

#include "base/fail.h"
#include "vulkan/descriptors/descriptor_layout.h"
#include "vulkan/device/device.h"
#include "vulkan/log.h"
#include "vulkan/memory/null_buffer.h"

namespace weft::vulkan {

Slots::Slots(const Device& device, const ir::Module& module, const PipelineLayout& layout) {
  for (const ir::VariableId id : module.variables.ids()) {
    const ir::Variable& variable = module.variables[id];
    if (!has_descriptor(variable.storage)) continue;
    const BindingLayout* binding =
        variable.set < layout.sets.size() ? layout.sets[variable.set]->find(variable.binding) : nullptr;
    if (!binding)
      fail_invalid("the shader uses '{}' at set {}, binding {}, which the pipeline's layout lacks", variable.name,
                   variable.set, variable.binding);
    slots_.push_back({.variable = id,
                      .set = variable.set,
                      .binding = variable.binding,
                      .first = binding->is_dynamic() ? binding->first_dynamic : binding->first,
                      .count = binding->count,
                      .is_dynamic = binding->is_dynamic(),
                      .pads_null_buffers = binding->pads_null_buffers,
                      .needs_buffers = variable.storage != ir::Storage::Resource && !binding->pads_null_buffers &&
                                       !device.features.robustness2.nullDescriptor});
    sets_ |= 1U << variable.set;
  }
}

// A binding of variable count may have fewer descriptors than its layout does. With none, it has a null one.
abi::Binding Slots::Slot::bind(const BoundSet& bound, Arena& arena) const {
  const std::span<const abi::Descriptor> all = is_dynamic ? bound.dynamic : bound.descriptors;
  if (first < all.size() && count > 0)
    return {&all[first], static_cast<u32>(std::min<size_t>(count, all.size() - first))};
  const auto null = arena.keep_new<abi::Descriptor>(1);
  if (pads_null_buffers) pad_null_buffers(null);
  return {null.data(), 1};
}

const abi::Binding* Slots::bind(const BindPoint& bound, Arena& arena) const {
  const auto bindings = arena.keep_new<abi::Binding>(binding_count());
  for (const Slot& slot : slots_) bindings[slot.variable.index] = slot.bind(bound.sets[slot.set], arena);
  return bindings.data();
}

bool Slots::Slot::lacks_a_buffer(const abi::Binding* bindings) const {
  const abi::Binding& own = bindings[variable.index];
  return needs_buffers && std::any_of(own.descriptors, own.descriptors + own.count,
                                      [](const abi::Descriptor& descriptor) { return !descriptor.data; });
}

bool Slots::lack_a_buffer(const abi::Binding* bindings) const {
  return std::any_of(slots_.begin(), slots_.end(), [&](const Slot& slot) { return slot.lacks_a_buffer(bindings); });
}

Slots::Padded Slots::pad(const abi::Binding* bindings, std::string_view command) const {
  const bool warns = !has_warned_.test_and_set();
  Padded padded{{bindings, bindings + binding_count()}};
  for (const Slot& slot : slots_) {
    if (!slot.lacks_a_buffer(bindings)) continue;
    if (warns)
      log(LogLevel::Faults, "a {} has no buffer at set {}, binding {}, so what its shader reads there is undefined",
          command, slot.set, slot.binding);
    abi::Binding& binding = padded.bindings[slot.variable.index];
    auto& copy = padded.descriptors.emplace_back(binding.descriptors, binding.descriptors + binding.count);
    pad_null_buffers(copy);
    binding.descriptors = copy.data();
  }
  if (lack_a_buffer(padded.bindings.data()))
    fail_invalid("a {} lacks a buffer, and the system has no room for a stand-in", command);
  return padded;
}

}  // namespace weft::vulkan
