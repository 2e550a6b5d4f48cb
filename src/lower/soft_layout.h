// Data types that have words where others have a soft type, at the same offsets and locations.
#pragma once

#include "lower/soft_passes.h"

namespace weft::lower {

class SoftLayout {
 public:
  /// A scalar is always a uvec2. A matrix is an array of its columns, or of its rows if it is row-major.
  struct Form {
    bool has_layout = false;
    /// A vector is an array of uvec2, or with this one or two uvec4: for where elements take 16 bytes or a location.
    bool has_quads = false;
  };
  /// That of what a device address or a variable pointer leads to.
  static constexpr Form kBuffer{true, false};

  /// Moves the module's types aside. It gets their replacements as they are asked for.
  SoftLayout(ir::Module& module, SoftTypes soft);

  const ir::DataType& old(ir::DataTypeId type) const { return old_[type]; }
  bool is_soft(ir::DataTypeId type, ir::DataType::Kind kind) const {
    return old_[type].kind == kind && holds_soft_[type];
  }
  bool is_row_major(ir::DataTypeId type) const;
  /// Whether it is, or has at any depth, a soft vector of three.
  bool holds_three_vector(ir::DataTypeId type) const { return holds_three_vector_[type] != 0; }
  Form form_of(const ir::Variable& variable) const;

  ir::DataTypeId replace(ir::DataTypeId type, Form form);
  /// A laid-out three-vector in quads has its last component in a member of its own, since the 8 bytes after it may
  /// be taken. Gives that member.
  std::optional<u32> tail_of(ir::DataTypeId structure, u32 member, Form form) const;

  ir::DataTypeId pair, quad;

 private:
  u64 length(ir::DataTypeId type) const { return module_.value_of(old_[type].length); }
  bool is_three_vector(ir::DataTypeId type) const {
    return is_soft(type, ir::DataType::Kind::Vector) && length(type) == 3;
  }
  bool is_tightly_packed(ir::DataTypeId id) const;
  ir::DataTypeId add_sequence(ir::DataType::Kind kind, ir::DataTypeId element, u64 length, u32 stride);
  ir::DataTypeId vector(u64 length, Form form);
  ir::DataTypeId make(ir::DataTypeId id, Form form);
  ir::DataType with_members_replaced(ir::DataTypeId structure, Form form);

  ir::Module& module_;
  Table<ir::DataTypeId, ir::DataType> old_;
  Table<ir::DataTypeId, u8> holds_soft_, holds_three_vector_, is_tight_;
  std::array<Table<ir::DataTypeId, ir::DataTypeId>, 4> replacements_;  // for each form
};

}  // namespace weft::lower
