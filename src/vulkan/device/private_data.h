// The numbers and names that a program attaches to objects. They are kept beside the objects, which then pay nothing
// for them.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "vulkan/object.h"

namespace weft::vulkan {

class PrivateData {
 public:
  void set(u64 object, VkPrivateDataSlot slot, u64 data);
  u64 get(u64 object, VkPrivateDataSlot slot);
  void set_name(u64 object, std::string name);
  /// Empty where it has none.
  std::string name_of(const void* object) const;

  // A later object or slot may have the same address.
  void forget(const void* object);
  void forget_slot(VkPrivateDataSlot slot);

 private:
  std::atomic<bool> is_used_ = false;
  mutable std::mutex mutex_;
  std::map<u64, std::map<VkPrivateDataSlot, u64>> by_object_;
  std::map<u64, std::string> names_;
};

}  // namespace weft::vulkan
