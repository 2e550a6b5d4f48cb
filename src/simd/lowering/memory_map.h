// Where each variable lives on the CPU.
//
// Shared variables keep their layout, in scratch memory. Private ones go there lane by lane: each word of a
// variable is followed by the same word of the next invocation, so that one index is one vector access.
#pragma once

#include "ir/module.h"
#include "simd/target.h"

namespace weft::simd {

class MemoryMap {
 public:
  /// Reserves the module's scratch memory and fills its constant data.
  MemoryMap(ir::Module& module, const Target& target, u32 private_copies);

  /// In scratch memory or the constant data, for a `variable` or `temporary` instruction.
  u32 offset_of(ir::Value root) const { return offsets_[root]; }
  const ir::Layout& layout(ir::DataTypeId type, ir::Space space) const {
    return (space == ir::Space::Private ? interleaved_ : layouts_)[type];
  }
  u32 private_word_stride() const { return word_stride_; }
  /// Between the private memory of one vector of invocations and the next.
  u32 private_vector_stride() const { return vector_stride_; }

 private:
  void interleave(const ir::Module& module);
  u32 add_table(ir::Module& module, const ir::Variable& variable) const;
  void write_scalars(ir::Module& module, ir::DataTypeId id, u64 offset, std::span<const ir::SpecId>& scalars) const;

  Table<ir::DataTypeId, ir::Layout> layouts_;
  Table<ir::DataTypeId, ir::Layout> interleaved_;
  Table<ir::Value, u32> offsets_;
  u32 word_stride_;
  u32 vector_stride_ = 0;
};

}  // namespace weft::simd
