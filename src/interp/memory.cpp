#include "interp/memory.h"

#include <algorithm>
#include <cstring>

#include "base/fail.h"

namespace weft::interp {
namespace {

using Kind = ir::DataType::Kind;

constexpr u64 kMaxScratchBytes = u64{1} << 30;

struct Placement {
  u64 offset = 0, size = 0, lane_stride = 0;
};

struct ScratchLayout {
  Table<ObjectId, Placement> places;
  u64 bytes = 0;
};

u64 padded(u64 bytes) { return (bytes + 7) / 8 * 8; }

ScratchLayout lay_out_scratch(const Plan& plan) {
  ScratchLayout layout{Table<ObjectId, Placement>(plan.objects.size())};
  const auto place_each = [&](auto is_wanted, auto place) {
    for (const ObjectId id : plan.objects.ids()) {
      const ir::Variable& variable = plan.module.variables[plan.objects[id]];
      if (is_wanted(id, variable)) layout.places[id] = place(variable, plan.layouts[variable.type].size);
    }
  };
  const auto overlay = [&](const ir::Variable&, u64 size) {
    layout.bytes = std::max(layout.bytes, padded(size));
    return Placement{0, size};
  };
  const auto append = [&](const ir::Variable& variable, u64 size) {
    const bool is_common = variable.storage == ir::Storage::Shared || !variable.table.empty();
    const Placement place{layout.bytes, size, is_common ? 0 : padded(size)};
    layout.bytes = std::min(layout.bytes + padded(size) * (is_common ? 1 : plan.invocations), kMaxScratchBytes + 1);
    return place;
  };
  place_each([](ObjectId, const auto& v) { return v.storage == ir::Storage::Shared && v.is_aliased; }, overlay);
  place_each([](ObjectId, const auto& v) { return v.storage == ir::Storage::Shared && !v.is_aliased; }, append);
  place_each(
      [&](ObjectId id, const auto& v) {
        const bool only_describes = v.storage == ir::Storage::Temporary && id.index < plan.module.variables.size();
        return v.storage > ir::Storage::Shared && !only_describes;
      },
      append);
  return layout;
}

template <class Visit>
void for_each_scalar(const Plan& plan, ir::DataTypeId id, u64 offset, const Visit& visit) {
  const ir::DataType& type = plan.module.types[id];
  if (type.kind == Kind::Scalar || type.kind == Kind::Address) return visit(offset, byte_size(type.scalar));
  for (size_t i = 0; i < type.members.size(); ++i)
    for_each_scalar(plan, type.members[i].type, offset + plan.layouts[id].offsets[i], visit);
  for (u32 i = 0; i < plan.lengths[id]; ++i)
    for_each_scalar(plan, type.element, offset + i * plan.layouts[id].stride, visit);
}

Object object_for(ir::VariableId variable, const abi::Descriptor& descriptor) {
  const u32 size = descriptor.data != nullptr ? descriptor.size : 0;
  return {.data = descriptor.data, .size = size, .variable = variable, .descriptor = &descriptor};
}

}  // namespace

void check_memory_limit(const Plan& plan) {
  if (lay_out_scratch(plan).bytes > kMaxScratchBytes)
    fail_limit("a workgroup's shared and private memory is past the interpreter's limit of {} bytes", kMaxScratchBytes);
}

bool is_resource_array(const ir::Module& module, ir::DataTypeId type) {
  if (module.types[type].kind != Kind::Array && module.types[type].kind != Kind::RuntimeArray) return false;
  const ir::DataType& element = module.types[module.types[type].element];
  return element.is_block || element.kind >= Kind::Image;
}

Memory::Memory(const Plan& plan) : plan_(plan) {
  const ScratchLayout layout = lay_out_scratch(plan);
  scratch_.resize(layout.bytes);
  for (const ObjectId id : plan.objects.ids()) {
    const Placement& place = layout.places[id];
    objects_.add({.data = scratch_.data() + place.offset,
                  .size = static_cast<u32>(place.size),
                  .lane_stride = static_cast<u32>(place.lane_stride),
                  .variable = plan.objects[id]});
    fill_table(objects_[id]);
  }
}

void Memory::fill_table(const Object& object) {
  const ir::Variable& variable = plan_.module.variables[object.variable];
  if (variable.table.empty() || object.size == 0) return;
  size_t next = 0;
  for_each_scalar(plan_, variable.type, 0, [&](u64 offset, u32 bytes) {
    const u64 bits = next < variable.table.size() ? plan_.module.value_of(variable.table[next++]) : 0;
    std::memcpy(object.data + offset, &bits, bytes);
  });
}

void Memory::bind(const abi::Launch& launch) {
  u32 next = plan_.objects.size();
  for (const ir::VariableId id : plan_.module.variables.ids()) {
    const ir::Variable& variable = plan_.module.variables[id];
    const ObjectId own(id.index);
    if (variable.storage == ir::Storage::Push)
      objects_[own] = {.data = const_cast<std::byte*>(launch.push.data()), .size = abi::kMaxPushBytes, .variable = id};
    if (!has_descriptor(variable.storage)) continue;
    const abi::Binding& binding = launch.bindings[id.index];
    objects_[own] = binding.count == 0 ? Object{.variable = id} : object_for(id, binding.descriptors[0]);
    if (!is_resource_array(plan_.module, variable.type)) continue;
    objects_[own].elements = {ObjectId(next), binding.count};
    for (u32 i = 0; i < binding.count; ++i) objects_.grow_to(ObjectId(next++)) = object_for(id, binding.descriptors[i]);
  }
}

void Memory::start_workgroup() {
  for (const ir::VariableId id : plan_.module.variables.ids()) {
    const Object& object = objects_[ObjectId(id.index)];
    if (plan_.module.variables[id].is_zeroed)
      std::fill_n(object.data, std::max(object.size, object.lane_stride * plan_.invocations), std::byte{});
  }
}

void Memory::start_temporary(ObjectId id, u32 lane) {
  const Object& object = objects_[id];
  if (plan_.module.variables[object.variable].is_zeroed)
    std::fill_n(object.data + size_t{lane} * object.lane_stride, object.size, std::byte{});
}

std::byte* Memory::locate_confined(u64 address, u32 bytes) const {
  const auto holds = [&](std::span<std::byte> range) {
    return range.size() >= bytes && address - reinterpret_cast<u64>(range.data()) <= range.size() - bytes;
  };
  return addressable_.empty() || std::any_of(addressable_.begin(), addressable_.end(), holds) ? locate(address)
                                                                                              : nullptr;
}

Ref Memory::resource(Ref array, u32 index) {
  const IdRange<ObjectId> elements = array.is_in_object() ? objects_[array.object()].elements : IdRange<ObjectId>();
  return index < elements.size() ? Ref::to(elements[index]) : stray(array, index, elements.size());
}

Ref Memory::stray(Ref ref, u32 index, u32 length, u64 stride) {
  if (ref.is_stray()) return ref;
  const ir::VariableId variable = ref.is_address() ? ir::VariableId() : objects_[ref.object()].variable;
  const u64 address = index == length && stride != 0 ? address_of(ref) + length * stride : 0;
  const auto [entry, is_new] = stray_ids_.try_emplace({variable, length, address}, strays_.size());
  if (is_new) strays_.push_back({variable, length, 0, address});
  return {Ref::kStray | u64{entry->second} << 32 | index};
}

Stray Memory::stray_of(Ref ref) const {
  Stray stray = strays_[(ref.bits & ~Ref::kStray) >> 32];
  stray.index = ref.offset();
  return stray;
}

u32 Memory::length_of(Ref ref, u64 stride) const {
  if (!ref.is_in_object() || stride == 0) return 0;
  const u32 size = objects_[ref.object()].size;
  return (size - std::min(ref.offset(), size)) / stride;
}

u64 Memory::address_of(Ref ref) const {
  if (!ref.is_in_object()) return ref.is_address() ? ref.address() : stray_of(ref).address;
  return reinterpret_cast<u64>(objects_[ref.object()].data) + ref.offset();
}

u64 Memory::descriptor_of(Ref ref) const {
  static constexpr abi::Descriptor kNothing;
  const abi::Descriptor* descriptor = ref.is_in_object() ? objects_[ref.object()].descriptor : nullptr;
  return reinterpret_cast<u64>(descriptor != nullptr ? descriptor : &kNothing);
}

}  // namespace weft::interp
