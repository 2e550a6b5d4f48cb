// A C++ structure as generated code sees it: `view(view->levels)` reads that field.
#pragma once

#include <array>

#include "lang/lang.h"

namespace weft::lang {

template <class T>
class HostStruct {
 public:
  /// One that is known now, so that its fields are constants.
  explicit HostStruct(const T& contents) : host_(&contents) {}
  /// One that is `offset` bytes past `base` when the code runs. `stand_in` only shows where its fields lie.
  HostStruct(const ULong& base, const T& stand_in, i32 offset = 0) : host_(&stand_in), base_(base), offset_(offset) {}
  /// The one at `base`. What is read of it must not change while the code runs, and may be read early.
  static HostStruct at(const ULong& base) {
    static const T stand_in{};
    return {base, stand_in};
  }

  bool is_known() const { return !base_; }
  const T* operator->() const { return host_; }

  /// A pointer or a 64-bit field gives a ULong, a float a Float, an i32 an Int, and any other a UInt.
  template <class Field>
  auto operator()(const Field& field) const {
    if constexpr (std::is_pointer_v<Field>) {
      return base_ ? load<ULong>(offset_of(&field)) : ULong(reinterpret_cast<uintptr_t>(field));
    } else {
      using V = std::conditional_t<std::is_same_v<Field, float> || std::is_same_v<Field, i32>, jit::Varying<Field>,
                                   std::conditional_t<sizeof(Field) == sizeof(u64), ULong, UInt>>;
      return base_ ? load<V>(offset_of(&field), sizeof(Field)) : V(static_cast<typename V::Scalar>(field));
    }
  }
  /// A field as a signed number.
  Int number(const u32& field) const { return convert<i32>((*this)(field)); }
  template <class Enum>
  Bool has(const Enum& field, Enum value) const {
    return (*this)(field) == static_cast<u32>(value);
  }
  template <size_t kCount>
  Int element(const std::array<u32, kCount>& field, const Int& index) const {
    return load<Int>(index * sizeof(u32) + offset_of(&field));
  }
  template <class Part>
  HostStruct<Part> part(const Part& field) const {
    return base_ ? HostStruct<Part>(*base_, field, offset_of(&field)) : HostStruct<Part>(field);
  }
  ULong address() const { return address_of(*host_); }
  ULong address_of(const auto& field) const { return *base_ + offset_of(&field); }

 private:
  i32 offset_of(const void* field) const {
    return offset_ + (static_cast<const std::byte*>(field) - reinterpret_cast<const std::byte*>(host_));
  }
  template <class V>
  V load(const Int& offset, u8 bytes = sizeof(typename V::Scalar)) const {
    return load_at<V>(*base_, offset, true, {ir::Space::Constant, bytes}, ir::kInvariant);
  }

  const T* host_;
  std::optional<ULong> base_;
  i32 offset_ = 0;
};

}  // namespace weft::lang
