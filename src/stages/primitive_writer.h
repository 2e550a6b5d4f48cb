// What control and geometry kernels share: several invocations run for each primitive, and read its vertices.
#pragma once

#include "stages/kernel_writer.h"
#include "stages/primitive_work.h"

namespace weft::stages {

/// Where one word of a named port lies in a record. A run-time index chooses the offset, so it costs one access.
struct RecordWord {
  /// `word` is 1 for the high half of a 64-bit port.
  RecordWord(std::span<const NamedPort> named, const VertexLayout& layout, u32 word);

  Int offset = 0;
  Bool exists = false;  ///< False where the index is out of range, or the layout lacks the port.
};

/// The scalar that is named, or zero where there is none. `load(offset)` gives a word of the record.
template <class Load>
ir::Value read_record(std::span<const NamedPort> named, const VertexLayout& layout, Load load) {
  const auto read = [&](u32 word) {
    const RecordWord found(named, layout, word);
    return select(found.exists, load(found.offset), 0);
  };
  const UInt low = read(0);
  return scalar_of(named[0].port, low, bit_width(named[0].port.type) == 64 ? read(1) : low);
}

/// An index into a per-vertex array. One that is out of range names the last vertex.
inline Int clamp_vertex(ir::Value vertex, const UInt& count) {
  return bit_cast<i32>(min(lang::wrap<UInt>(vertex), count - 1));
}

class PrimitiveWriter : public KernelWriter {
 protected:
  /// A workgroup must hold whole primitives of `invocations` each.
  PrimitiveWriter(const Shader& shader, const VertexLayout& inputs, u32 invocations);

  ir::Value input(const ir::Port& port, const ir::Inst& read) override;
  ir::Value named_input(std::span<const NamedPort> named, const ir::Inst& read) override;

  const HostStruct<PrimitiveWork> work_ = launched_work<PrimitiveWork>();
  const Int primitive_, invocation_;

 private:
  const VertexLayout& inputs_;
  const Int source_;  // the primitive that it reads
};

}  // namespace weft::stages
