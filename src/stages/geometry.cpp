#include "stages/geometry.h"

#include "base/fail.h"
#include "stages/primitive_writer.h"

namespace weft::stages {
namespace {

class GeometryWriter final : public PrimitiveWriter {
 public:
  GeometryWriter(const Shader& shader, const GeometryModes& modes, const VertexLayout& inputs,
                 const VertexLayout& layout)
      : PrimitiveWriter(shader, inputs, modes.invocations), modes_(modes), layout_(layout) {}

  ir::Module write() {
    run_inline({});
    return finish();
  }

 private:
  void rewrite(ir::Value value) override {
    const ir::Inst& inst = in[value];
    if (inst.op == ir::Op::EmitVertex) return emit_vertex(static_cast<u32>(inst.imm));
    if (inst.op != ir::Op::EndPrimitive) return PrimitiveWriter::rewrite(value);
    open_strips_ &= ~(1U << inst.imm);
  }

  void emit_vertex(u32 stream) {
    jit::If(emitted_ < modes_.max_vertices, [&] {
      const Int number = lang::emit<Int>(ir::Op::GlobalId) * modes_.max_vertices + emitted_;
      const UInts record = output_record(layout_);
      for (u32 word = 0; word < record.size(); ++word)
        store_at(work_(work_->records), number * layout_.bytes() + word * sizeof(u32), record[word]);
      const UInt continues = (open_strips_ >> stream & 1) * u32{kContinuesStrip};
      store_at(work_(work_->marks), number, continues | (kIsEmitted | stream), sizeof(EmitMark));
    });
    emitted_ = min(emitted_ + 1, modes_.max_vertices);
    open_strips_ |= 1U << stream;
  }

  const GeometryModes modes_;
  const VertexLayout& layout_;
  jit::Var<Int> emitted_{0};
  jit::Var<UInt> open_strips_{0};  // a bit for each stream
};

}  // namespace

GeometryModes::GeometryModes(const ir::Module& module) {
  constexpr u32 kInvocations = 0, kOutputVertices = 26, kOutputPoints = 27;  // SPIR-V's; then line and triangle strips
  invocations = std::max(find_mode(module, kInvocations).value_or(1), 1U);
  max_vertices = find_mode(module, kOutputVertices).value_or(0);
  for (u32 corners = 1; corners <= 3; ++corners)
    if (find_mode(module, kOutputPoints + corners - 1)) corner_count = corners;
  if (corner_count == 0) fail_invalid("the geometry shader does not say which primitives it gives");
  if (invocations > kMaxGeometryInvocations)
    fail_limit("the geometry shader has {} invocations, past the limit of {}", invocations, kMaxGeometryInvocations);
  if (max_vertices > kMaxEmittedVertices)
    fail_limit("the geometry shader may emit {} vertices, past the limit of {}", max_vertices, kMaxEmittedVertices);
}

ir::Module geometry_kernel(const Shader& shader, const VertexLayout& inputs, const VertexLayout& layout) {
  const GeometryModes modes(shader.module);
  if (const u32 bytes = modes.max_vertices * layout.bytes(); bytes > kMaxEmittedBytes)
    fail_limit("the geometry shader may emit {} bytes, past the limit of {}", bytes, kMaxEmittedBytes);
  return GeometryWriter(shader, modes, inputs, layout).write();
}

}  // namespace weft::stages
