// The memory that one workgroup sees, and the refs that lead into it.
#pragma once

#include <map>
#include <tuple>

#include "interp/plan.h"
#include "ir/abi.h"

namespace weft::interp {

/// An object and a byte offset into it, or a device address, or a stray: a path that has left its bounds.
struct Ref {
  static constexpr u64 kAddress = u64{1} << 63;
  static constexpr u64 kStray = u64{1} << 62;

  u64 bits;

  static Ref to(ObjectId object, u32 offset = 0) { return {u64{object.index} << 32 | offset}; }
  static Ref at(u64 address) { return {address | kAddress}; }
  bool is_address() const { return (bits & kAddress) != 0; }
  bool is_stray() const { return bits >> 62 == 1; }
  bool is_in_object() const { return bits >> 62 == 0; }
  ObjectId object() const { return ObjectId(bits >> 32); }
  u32 offset() const { return static_cast<u32>(bits); }
  u64 address() const { return bits & ~kAddress; }
};

struct Object {
  std::byte* data = nullptr;
  u32 size = 0;
  u32 lane_stride = 0;  ///< From one invocation's copy to the next, where each has its own.
  ir::VariableId variable;
  const abi::Descriptor* descriptor = nullptr;
  IdRange<ObjectId> elements;  ///< Of an array of resources.
};

/// Where a path left its bounds.
struct Stray {
  ir::VariableId variable;  ///< None behind a device address.
  u32 length = 0;
  u32 index = 0;
  u64 address = 0;  ///< Only of the place just past the array's end.
};

class Memory {
 public:
  explicit Memory(const Plan& plan);

  void bind(const abi::Launch& launch);
  /// Puts any device address that is in none of `ranges` out of bounds. They must outlast the launch.
  void confine_addresses(std::span<const std::span<std::byte>> ranges) { addressable_ = ranges; }
  void start_workgroup();
  void start_temporary(ObjectId id, u32 lane);

  const Object& operator[](ObjectId id) const { return objects_[id]; }
  /// Scratch memory has the shared and private objects. Any other address gives an offset past its end.
  size_t scratch_offset(const std::byte* at) const {
    return reinterpret_cast<uintptr_t>(at) - reinterpret_cast<uintptr_t>(scratch_.data());
  }
  size_t scratch_bytes() const { return scratch_.size(); }

  Ref member(Ref ref, u64 offset) {
    if (ref.is_in_object() && ref.offset() + offset > ~0U) return stray(ref, 0, 0);
    return {ref.is_stray() ? ref.bits : ref.bits + offset};
  }
  Ref element(Ref ref, u32 index, u32 length, u64 stride) {
    return index < length ? member(ref, index * stride) : stray(ref, index, length, stride);
  }
  /// An element of a runtime array, or one that lies beside an object.
  Ref unbounded_element(Ref ref, i32 index, u64 stride) {
    const i64 distance = index * static_cast<i64>(stride);
    if (ref.is_address()) return Ref::at(ref.address() + distance);
    if (ref.is_stray() || static_cast<u64>(ref.offset() + distance) >= objects_[ref.object()].size)
      return stray(ref, index, length_of(ref, stride), stride);
    return {ref.bits + distance};
  }
  Ref resource(Ref array, u32 index);
  Ref stray(Ref ref, u32 index, u32 length, u64 stride = 0);
  Stray stray_of(Ref ref) const;

  /// How many whole elements lie between `ref` and its object's end.
  u32 length_of(Ref ref, u64 stride) const;
  u64 address_of(Ref ref) const;
  u64 descriptor_of(Ref ref) const;

  /// Null where any of the bytes is out of bounds.
  std::byte* locate(Ref ref, u32 lane, u32 bytes) const {
    if (!ref.is_in_object()) return ref.is_address() ? locate_confined(ref.address(), bytes) : nullptr;
    const Object& object = objects_[ref.object()];
    if (u64{ref.offset()} + bytes > object.size) return nullptr;
    return object.data + size_t{lane} * object.lane_stride + ref.offset();
  }
  /// Null for a null address and those near it.
  static std::byte* locate(u64 address) { return address < 65536 ? nullptr : reinterpret_cast<std::byte*>(address); }

 private:
  std::byte* locate_confined(u64 address, u32 bytes) const;
  void fill_table(const Object& object);

  const Plan& plan_;
  Table<ObjectId, Object> objects_;  // the plan's, then each descriptor of an array
  std::vector<std::byte> scratch_;
  std::span<const std::span<std::byte>> addressable_;
  std::vector<Stray> strays_;  // each that has been met, but for its index, which a ref holds
  std::map<std::tuple<ir::VariableId, u32, u64>, u32> stray_ids_;
};

/// Refuses a module whose shared and private memory is past the interpreter's limit.
void check_memory_limit(const Plan& plan);

/// Whether `type` is an array of descriptors, not of bytes.
bool is_resource_array(const ir::Module& module, ir::DataTypeId type);

}  // namespace weft::interp
