// Builds a compute shader straight in IR, which is far quicker than compiling GLSL and reaches every op and type.
#pragma once

#include "ir/builder.h"
#include "ir/module.h"

namespace weft::test {

/// A variable that holds scalars in a row.
struct Array {
  ir::VariableId variable;
  ir::DataTypeId type;
  ir::Type element = ir::Type::Void;
  ir::DataTypeId block;  ///< The struct around it, for a buffer or the push constants.
};

class Shader {
 public:
  explicit Shader(std::array<u32, 3> local_size);
  ir::Module finish();

  /// Takes the next binding number. `stride` is in bytes, and 0 packs the elements.
  Array buffer(ir::Type element, u32 stride = 0);
  /// For Push, Shared or Private storage.
  Array array(ir::Storage storage, ir::Type element, u32 length);

  ir::Value element(const Array& array, ir::Value index);
  ir::Value load(const Array& array, ir::Value index);
  void store(const Array& array, ir::Value index, ir::Value value);
  ir::Value atomic(ir::AtomicKind kind, const Array& array, ir::Value index, ir::Value value, ir::Value comparand = {});
  /// Orders shared memory and buffers.
  void barrier();

  /// `x` in the lane `source`, which must be within the subgroup, or this lane's own where that one is inactive.
  ir::Value shuffle_or_own(ir::Value x, ir::Value source);

  /// One of the ops that say who is running.
  ir::Value id(ir::Op op, u32 axis = 0) { return b.emit(op, ir::Type::I32, {}, axis); }
  /// `x * scale + offset`, on words.
  ir::Value affine(ir::Value x, u32 scale, u32 offset);

  ir::Module module;
  ir::Builder b;

 private:
  Array add_array(ir::Storage storage, ir::Type element, u32 length, u32 stride);

  u32 next_binding_ = 0;
};

}  // namespace weft::test
