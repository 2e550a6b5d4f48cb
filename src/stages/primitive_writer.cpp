#include "stages/primitive_writer.h"

namespace weft::stages {

RecordWord::RecordWord(std::span<const NamedPort> named, const VertexLayout& layout, u32 word) {
  for (const NamedPort& each : named) {
    const std::optional<u32> found = layout.find(word == 0 ? each.port.slot : each.port.slot.next());
    if (!found) continue;
    const Bool is_named = lang::wrap<Bool>(each.condition);
    offset = select(is_named, Int(*found * sizeof(u32)), offset);
    exists = exists || is_named;
  }
}

PrimitiveWriter::PrimitiveWriter(const Shader& shader, const VertexLayout& inputs, u32 invocations)
    : KernelWriter(shader),
      primitive_(bit_cast<i32>(lang::emit<UInt>(ir::Op::GroupId) * (shader.lanes() / invocations) +
                               lang::emit<UInt>(ir::Op::LocalIndex) / invocations)),
      invocation_(bit_cast<i32>(lang::emit<UInt>(ir::Op::LocalIndex) % invocations)),
      inputs_(inputs),
      source_(min(primitive_, work_.number(work_->count) - 1)) {
  // Spare lanes repeat the last primitive, which is harmless unless that can be seen.
  if (shader.has_side_effects || shader.uses_subgroups)
    b.exit_if(lang::unwrap(primitive_ != source_), ir::Function::kBlock);
}

ir::Value PrimitiveWriter::named_input(std::span<const NamedPort> named, const ir::Inst& read) {
  if (!named[0].port.is_per_vertex) return KernelWriter::named_input(named, read);
  const Int vertex = clamp_vertex(named[0].vertex, work_(work_->corner_count));
  const Int corner = vertex * work_.number(work_->corner_pitch) + source_;
  const Int record = read_at<Int>(work_(work_->corners), corner * sizeof(u32)) * inputs_.bytes();
  return read_record(named, inputs_, [&](const Int& at) { return read_at<UInt>(work_(work_->vertices), record + at); });
}

ir::Value PrimitiveWriter::input(const ir::Port& port, const ir::Inst& /*read*/) {
  switch (port.slot.built_in) {
    case ir::BuiltIn::InvocationId: return lang::unwrap(invocation_);
    case ir::BuiltIn::PrimitiveId: return lang::unwrap(read_at<UInt>(work_(work_->ids), source_ * sizeof(u32)));
    case ir::BuiltIn::PatchVertices: return lang::unwrap(work_(work_->corner_count));
    case ir::BuiltIn::ViewIndex: return lang::unwrap(work_(work_->view));
    default: return b.constant(port.type, 0);
  }
}

}  // namespace weft::stages
