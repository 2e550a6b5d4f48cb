#include "vulkan/device/private_data.h"

#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {

struct PrivateDataSlot {};

void PrivateData::set(u64 object, VkPrivateDataSlot slot, u64 data) {
  const std::lock_guard lock(mutex_);
  is_used_ = true;
  by_object_[object][slot] = data;
}

u64 PrivateData::get(u64 object, VkPrivateDataSlot slot) {
  const std::lock_guard lock(mutex_);
  const auto slots = by_object_.find(object);
  return slots != by_object_.end() && slots->second.contains(slot) ? slots->second.at(slot) : 0;
}

void PrivateData::set_name(u64 object, std::string name) {
  const std::lock_guard lock(mutex_);
  is_used_ = true;
  names_[object] = std::move(name);
}

std::string PrivateData::name_of(const void* object) const {
  const std::lock_guard lock(mutex_);
  const auto found = names_.find(reinterpret_cast<u64>(object));
  return found != names_.end() ? found->second : "";
}

void PrivateData::forget(const void* object) {
  if (!is_used_) return;
  const std::lock_guard lock(mutex_);
  by_object_.erase(reinterpret_cast<u64>(object));
  names_.erase(reinterpret_cast<u64>(object));
}

void PrivateData::forget_slot(VkPrivateDataSlot slot) {
  const std::lock_guard lock(mutex_);
  for (auto& [object, slots] : by_object_) slots.erase(slot);
}

VkResult CreatePrivateDataSlot(VkDevice device, const VkPrivateDataSlotCreateInfo*,
                               const VkAllocationCallbacks* callbacks, VkPrivateDataSlot* out) {
  return create<PrivateDataSlot>(device, callbacks, out);
}

void DestroyPrivateDataSlot(VkDevice device, VkPrivateDataSlot slot, const VkAllocationCallbacks* callbacks) {
  from(device)->private_data.forget_slot(slot);
  destroy(device, slot, callbacks);
}

VkResult SetPrivateData(VkDevice device, VkObjectType, u64 object, VkPrivateDataSlot slot, u64 data) {
  from(device)->private_data.set(object, slot, data);
  return VK_SUCCESS;
}

void GetPrivateData(VkDevice device, VkObjectType, u64 object, VkPrivateDataSlot slot, u64* data) {
  *data = from(device)->private_data.get(object, slot);
}

}  // namespace weft::vulkan
