// SPIR-V's types: as the scalars that a value of each one is, and as ir::DataTypes for memory.
#pragma once

#include <deque>
#include <map>

#include "ir/module.h"
#include "spirv/module/index.h"

namespace weft::spirv {

using DataKind = ir::DataType::Kind;

struct TypeInfo {
  struct Field {
    const TypeInfo* type;
    u32 first_scalar;
  };

  const Definition* definition = nullptr;
  u32 opcode = 0;
  ir::Type scalar = ir::Type::Void;  ///< Of a scalar, vector or matrix. Handles and pointers have one too.
  bool is_signed = false;
  /// Too large to be scalars, or sized by a specialisation constant: a value is one ref, to a copy in memory.
  bool is_boxed = false;
  bool is_unsized = false;      ///< Is or ends in a runtime array.
  bool has_refs = false;        ///< Is or holds an image, a sampler or a logical pointer.
  bool has_long_array = false;  ///< Is or holds an array that a loop would copy in fewer instructions.
  bool is_block = false;
  bool is_buffer_block = false;
  /// A pointer to a matrix in a buffer, or to part of one. Its second value says which layout the matrix has.
  bool carries_layout = false;
  mutable bool is_stage_block = false;  ///< A block that an input or an output has.
  mutable u32 array_stride = 0;         ///< Of the arrays of this type, or kNone where they differ.
  u32 count = 0;                        ///< Of all its scalars.
  u32 length = 0;                       ///< Of its elements or fields; 0 where that is not a literal.
  u32 depth = 0;
  u32 storage = kNone;  ///< Of a pointer.
  u32 stride = 0;       ///< The ArrayStride of an array or pointer.
  ir::SpecId array_length;
  const TypeInfo* element = nullptr;  ///< Also a sampled image's image, and an image's texel.
  std::vector<Field> fields;
  mutable std::array<ir::DataTypeId, 2> data_types;  ///< Without and with a layout, once made.

  bool is(u32 kind) const { return opcode == kind; }
  bool is_scalar() const { return opcode >= spv::OpTypeBool && opcode <= spv::OpTypeFloat; }
  bool is_scalar_or_vector() const { return opcode >= spv::OpTypeBool && opcode <= spv::OpTypeVector; }
  bool is_composite() const { return is(spv::OpTypeVector) || is(spv::OpTypeMatrix) || is_aggregate(); }
  bool is_aggregate() const { return opcode >= spv::OpTypeArray && opcode <= spv::OpTypeStruct; }
  bool is_address() const { return storage == spv::StorageClassPhysicalStorageBuffer; }
  /// Whether a value is worth leaving in the memory that it was loaded from.
  bool is_large() const { return is_boxed || ((count > 16 || has_long_array) && !has_refs); }
  /// How far apart two lie in a buffer, where no decoration says; or 0 if that is not plain.
  u32 usual_stride() const {
    if (array_stride != 0) return array_stride != kNone ? array_stride : 0;
    return is_address() ? 8 : is_scalar_or_vector() ? count * ir::byte_size(scalar) : 0;
  }
  /// How many IR values stand for one of this type.
  u32 value_count() const { return is_boxed ? 1 : count; }
  /// Element or field `at` of a composite. Refuses one that it does not have.
  Field part(u64 at) const;
};

/// Whether decorations say where everything in it lies. Those of shared memory may too.
constexpr bool is_laid_out_class(u32 storage) {
  return storage == spv::StorageClassUniform || storage == spv::StorageClassStorageBuffer ||
         storage == spv::StorageClassPushConstant || storage == spv::StorageClassPhysicalStorageBuffer;
}

constexpr bool is_constant_class(u32 storage) {
  return storage == spv::StorageClassPushConstant || storage == spv::StorageClassInput ||
         storage == spv::StorageClassUniformConstant;
}

/// The format, dimensions and texel type of an OpTypeImage.
ir::ImageOp image_op_of(const TypeInfo& image);

class Types {
 public:
  /// A value with more than `most_unboxed` scalars is boxed.
  Types(Index& index, ir::Module& module, u32 most_unboxed);

  /// Reads an OpType instruction. An array's length is a constant that the caller has read.
  void add(Instruction instruction, ir::SpecId array_length = {});

  const TypeInfo& operator[](u32 id) const {
    const Definition& definition = index_[id];
    if (!is_type(definition.opcode()) || definition.entry == kNone) index_.fail_unread(definition, "an earlier type");
    return *table_[definition.entry];
  }
  const TypeInfo& of(const Definition& value) const {
    if (value.type == 0) fail_invalid("%{} is not a value", value.id);
    return (*this)[value.type];
  }
  const TypeInfo& pointee(const TypeInfo& pointer) const;
  /// Whether `type` points to a variable that is always locals, because it holds refs.
  bool is_passed_by_value(const TypeInfo& type) const {
    return (type.storage == spv::StorageClassFunction || type.storage == spv::StorageClassPrivate) &&
           pointee(type).has_refs && !pointee(type).is_boxed;
  }

  /// Appends the type of each IR value that stands for a value of `type`.
  void append_value_types(const TypeInfo& type, std::vector<ir::Type>& types) const;
  /// Refuses two types whose values are not interchangeable. Layout and signedness do not count.
  void require_same(const TypeInfo& a, const TypeInfo& b) const {
    if (&a != &b && !have_same_shape(a, b))
      fail_invalid("the types %{} and %{} should match", a.definition->id, b.definition->id);
  }

  ir::DataTypeId data_type(const TypeInfo& type, bool has_layout);
  /// Appends `type` as each member's MatrixStride and RowMajor lay it out.
  void append_matrix_layouts(const TypeInfo& type, std::vector<ir::DataTypeId>& layouts);
  /// Makes what the Address types point to, which may be themselves. With `lists_neighbours`, a pointer that has a
  /// stride, as Slang's have, is said to point to a runtime array, which is what the host has to supply.
  void finish(bool lists_neighbours);

  static constexpr bool is_type(u32 opcode) { return opcode >= spv::OpTypeVoid && opcode <= spv::OpTypeFunction; }

 private:
  struct MatrixLayout {
    u32 stride = 0;
    bool is_row_major = false;

    auto operator<=>(const MatrixLayout&) const = default;
  };

  std::vector<MatrixLayout> member_layouts(const Definition& type) const;
  void find_matrix_layouts();
  void describe(Instruction instruction, TypeInfo& type) const;
  void describe_sequence(const TypeInfo& element, u64 length, TypeInfo& type) const;
  void describe_struct(Instruction instruction, TypeInfo& type) const;
  const TypeInfo& part_type(u32 id, TypeInfo& whole) const;
  bool have_same_shape(const TypeInfo& a, const TypeInfo& b) const;

  ir::DataTypeId data_type(const TypeInfo& type, bool has_layout, MatrixLayout matrix);
  ir::DataType make_data_type(const TypeInfo& type, bool has_layout, MatrixLayout matrix);
  ir::DataType address_data_type(const TypeInfo& type, bool has_layout);
  ir::DataType struct_data_type(const TypeInfo& type, bool has_layout);

  Index& index_;
  ir::Module& module_;
  u32 most_unboxed_;
  // Each matrix, array of them and row-major column, by its id and a layout that some member gives it.
  std::map<std::pair<u32, MatrixLayout>, ir::DataTypeId> matrix_parts_;
  std::deque<TypeInfo> storage_;
  std::vector<const TypeInfo*> table_;
  std::vector<std::pair<ir::DataTypeId, const TypeInfo*>> unfinished_addresses_;
};

/// A decoration as the IR keeps it.
ir::Decoration kept_decoration(const Annotation& annotation);

}  // namespace weft::spirv
