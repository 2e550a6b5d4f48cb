// A shader's types as its host sees them: scalars in the order declared, each at its offset.
#pragma once

#include "binding/scalars.h"
#include "ir/module.h"

namespace weft::binding {

/// Where a `length` is taken, it is that of the runtime array in which the type ends, if it does.
class DataTypes {
 public:
  using Kind = ir::DataType::Kind;

  /// The runtime array at the end of a type.
  struct Tail {
    ir::DataTypeId element;
    u64 offset = 0;
    u64 stride = 0;
  };

  /// `module` is specialised, and outlives this.
  explicit DataTypes(const ir::Module& module);

  const ir::DataType& operator[](ir::DataTypeId id) const { return module_.types[id]; }
  const ir::Layout& layout(ir::DataTypeId id) const { return layouts_[id]; }
  bool has_elements(ir::DataTypeId id) const;
  u64 element_count(ir::DataTypeId id, u64 length) const;
  ScalarType scalar_type(ir::DataTypeId id) const;
  std::optional<Tail> tail(ir::DataTypeId id) const;
  u64 byte_size(ir::DataTypeId id, u64 length) const;
  u64 scalar_count(ir::DataTypeId id, u64 length) const;
  /// Its name, or else its number.
  std::string member_name(ir::DataTypeId id, size_t member) const;
  /// As GLSL spells it, with a structure's members if `shows_members`.
  std::string describe(ir::DataTypeId id, bool shows_members = true) const;

  /// Calls `visit(ScalarType, offset)`.
  void for_each_scalar(ir::DataTypeId id, u64 offset, u64 length, auto&& visit) const {
    const ir::DataType& type = module_.types[id];
    if (type.kind == Kind::Struct) {
      for (size_t i = 0; i < type.members.size(); ++i)
        for_each_scalar(type.members[i].type, offset + layouts_[id].offsets[i], length, visit);
    } else if (has_elements(id)) {
      for (u64 i = 0, count = element_count(id, length); i < count; ++i)
        for_each_scalar(type.element, offset + i * layouts_[id].stride, length, visit);
    } else {
      visit(scalar_type(id), offset);
    }
  }

 private:
  const ir::Module& module_;
  Table<ir::DataTypeId, ir::Layout> layouts_;
  Table<ir::DataTypeId, u64> counts_;
};

}  // namespace weft::binding
