#include "stages/tessellation.h"

#include "opt/paths.h"
#include "stages/primitive_writer.h"

namespace weft::stages {
namespace {

/// The part of a patch's record that holds a port.
struct PatchPart {
  PatchPart(const PatchLayout& patch, const NamedPort& named)
      : layout(named.port.is_per_vertex ? patch.vertex : patch.whole),
        start(named.port.is_per_vertex
                  ? clamp_vertex(named.vertex, patch.vertex_count) * patch.vertex.bytes() + patch.whole.bytes()
                  : Int(0)) {}

  const VertexLayout& layout;
  const Int start;
};

/// Outputs are read and written in the patch's record itself.
class ControlWriter final : public PrimitiveWriter {
 public:
  ControlWriter(const Shader& shader, const VertexLayout& inputs, const PatchLayout& layout)
      : PrimitiveWriter(shader, inputs, layout.vertex_count), layout_(layout) {}

  ir::Module write() {
    run_inline({});
    return finish();
  }

 private:
  void rewrite(ir::Value value) override {
    const ir::Inst& inst = in[value];
    if (inst.op != ir::Op::Load && inst.op != ir::Op::Store) return PrimitiveWriter::rewrite(value);
    const ir::Variable* variable = opt::variable_of(shader_.module, in[opt::root_of(in, inst.ref())]);
    if (variable == nullptr || variable->storage != ir::Storage::Output) return PrimitiveWriter::rewrite(value);
    const bool stores = inst.op == ir::Op::Store;
    const std::vector<NamedPort> named =
        ports_named(shader_.outputs, inst.ref(), stores ? in.type(inst.stored()) : inst.type);
    if (!stores) return bind(value, named.empty() ? b.constant(inst.type, 0) : read_output(named));
    if (!named.empty()) write_output(named, map(inst.stored()));
  }

  ir::Value read_output(std::span<const NamedPort> named) const {
    const PatchPart part(layout_, named[0]);
    const Int start = primitive_ * layout_.bytes() + part.start;
    return read_record(named, part.layout, [&](const Int& at) { return load_at<UInt>(records_, start + at); });
  }

  void write_output(std::span<const NamedPort> named, ir::Value scalar) const {
    const PatchPart part(layout_, named[0]);
    const Int start = primitive_ * layout_.bytes() + part.start;
    const UInts words = words_of(named[0].port, scalar);
    for (u32 word = 0; word < words.size(); ++word) {
      const RecordWord found(named, part.layout, word);
      lang::store_at(records_, start + found.offset, found.exists, words[word], {ir::Space::Buffer});
    }
  }

  const PatchLayout& layout_;
  const ULong records_ = work_(work_->records);
};

class EvaluationWriter final : public KernelWriter {
 public:
  EvaluationWriter(const Shader& shader, const PatchLayout& inputs, bool is_barycentric)
      : KernelWriter(shader), inputs_(inputs), is_barycentric_(is_barycentric) {}

  ir::Module write(const VertexLayout& layout) {
    if (shader_.has_side_effects || shader_.uses_subgroups)
      b.exit_if(lang::unwrap(lane_ >= run_.number(run_->count)), ir::Function::kBlock);
    run_inline({});
    UInts record = output_record(layout);
    if (const std::optional<u32> word = layout.find({ir::BuiltIn::PrimitiveId})) record[*word] = run_(run_->id);
    for (u32 word = 0; word < record.size(); ++word)
      store_at(work_(work_->records), bit_cast<i32>(number_ * layout.bytes() + word * sizeof(u32)), record[word]);
    return finish();
  }

 private:
  ir::Value named_input(std::span<const NamedPort> named, const ir::Inst& read) override {
    const ir::Port& port = named[0].port;
    const bool is_in_record =
        port.is_per_vertex || inputs_.whole.find(port.slot) || port.slot.built_in == ir::BuiltIn::None;
    if (!is_in_record) return KernelWriter::named_input(named, read);
    const PatchPart part(inputs_, named[0]);
    return read_record(named, part.layout, [&](const Int& at) { return read_at<UInt>(patch_, part.start + at); });
  }

  ir::Value input(const ir::Port& port, const ir::Inst& /*read*/) override {
    switch (port.slot.built_in) {
      case ir::BuiltIn::TessCoord: return lang::unwrap(coordinate(port.slot.number));
      case ir::BuiltIn::PrimitiveId: return lang::unwrap(run_(run_->id));
      case ir::BuiltIn::PatchVertices: return b.word(inputs_.vertex_count);
      case ir::BuiltIn::ViewIndex: return lang::unwrap(work_(work_->view));
      default: return b.constant(port.type, 0);
    }
  }

  Float coordinate(u32 axis) const {
    if (axis < 2) return read_at<Float>(run_.address_of(axis == 0 ? run_->u : run_->v), lane_ * sizeof(float));
    return is_barycentric_ ? 1 - coordinate(0) - coordinate(1) : Float(0);
  }

  const PatchLayout& inputs_;
  const bool is_barycentric_;
  const HostStruct<EvaluationWork> work_ = launched_work<EvaluationWork>();
  const UInt number_ = lang::emit<UInt>(ir::Op::GlobalId);
  const Int lane_ = bit_cast<i32>(number_ % PointRun::kLanes);
  const HostStruct<PointRun> run_ =
      HostStruct<PointRun>::at(work_(work_->runs) + convert<u64>(number_ / PointRun::kLanes * sizeof(PointRun)));
  const ULong patch_ = work_(work_->patches) + convert<u64>(run_(run_->patch) * inputs_.bytes());
};

}  // namespace

PatchLayout patch_layout(const Shader& control, u32 vertex_count) {
  PatchLayout layout;
  layout.vertex_count = vertex_count;
  for (const ir::Port& port : control.outputs) (port.is_per_vertex ? layout.vertex : layout.whole).add(port);
  return layout;
}

ir::Module control_kernel(const Shader& shader, const VertexLayout& inputs, const PatchLayout& layout) {
  return ControlWriter(shader, inputs, layout).write();
}

ir::Module evaluation_kernel(const Shader& shader, const PatchLayout& inputs, bool is_barycentric,
                             const VertexLayout& layout) {
  return EvaluationWriter(shader, inputs, is_barycentric).write(layout);
}

}  // namespace weft::stages
