#include "stages/vertex.h"

#include <map>

#include "stages/kernel_writer.h"
#include "stages/packing.h"
#include "stages/work.h"

namespace weft::stages {
namespace {

class VertexWriter final : public KernelWriter {
 public:
  VertexWriter(const Shader& shader, const VertexInput& input) : KernelWriter(shader), input_(input) {}

  ir::Module write(const VertexLayout& layout) {
    // Spare lanes repeat a vertex, which is harmless unless that can be seen.
    if (shader_.has_side_effects || shader_.uses_subgroups)
      b.exit_if(lang::unwrap(number_ >= work_.number(work_->count)), ir::Function::kBlock);
    for (const ir::Port& port : shader_.inputs)
      if (port.slot.built_in == ir::BuiltIn::None && !attributes_.contains(port.slot.location()))
        attributes_.emplace(port.slot.location(), fetch(port));
    run_inline({});
    const UInts record = output_record(layout);
    const ULong records = work_(work_->records);
    for (u32 word = 0; word < record.size(); ++word)
      store_at(records, number_ * layout.bytes() + word * sizeof(u32), record[word]);
    return finish();
  }

 private:
  ir::Value input(const ir::Port& port, const ir::Inst& /*read*/) override {
    switch (port.slot.built_in) {
      case ir::BuiltIn::None: break;
      case ir::BuiltIn::VertexIndex: return lang::unwrap(vertex_);
      case ir::BuiltIn::InstanceIndex: return lang::unwrap(instance_);
      case ir::BuiltIn::BaseVertex: return lang::unwrap(work_(work_->base_vertex));
      case ir::BuiltIn::BaseInstance: return lang::unwrap(work_(work_->base_instance));
      case ir::BuiltIn::DrawIndex: return lang::unwrap(work_(work_->draw_index));
      case ir::BuiltIn::ViewIndex: return lang::unwrap(work_(work_->view));
      default: return b.constant(port.type, 0);
    }
    const UInts& components = attributes_.at(port.slot.location());
    return scalar_of(port, components[port.slot.component()], components[port.slot.next().component()]);
  }

  UInt element_index(const VertexRate& rate) const {
    if (!rate.is_per_instance) return vertex_;
    if (rate.divisor == 1) return instance_;
    const UInt base = work_(work_->base_instance);
    return rate.divisor == 0 ? base : base + (instance_ - base) / rate.divisor;
  }

  UInts fetch(const ir::Port& port) const {
    const u32 location = port.slot.location();
    const VertexAttribute attribute = location < kMaxVertexAttributes ? input_.attributes[location] : VertexAttribute();
    if (attribute.format == nullptr) return {0, 0, 0, is_float(port.type) ? bit_cast<u32>(Float(1)) : UInt(1)};
    const u32 bytes = attribute.format->bytes, end = attribute.offset + bytes;
    const auto buffer = HostStruct<VertexBuffer>::at(work_(work_->buffers) + attribute.buffer * sizeof(VertexBuffer));

    // Every lane reads some element that is there, so the loads need no mask. The work stands in for an empty buffer.
    const Bool has_any = buffer(buffer->size) >= end;
    const UInt stride = select(has_any, buffer(buffer->stride), 0);
    const UInt last = (buffer(buffer->size) - end) / stride;
    const ULong start = select(has_any, buffer(buffer->data) + attribute.offset, work_.address_of(work_->records));
    const UInt wanted = element_index(input_.rates[attribute.buffer]), index = min(wanted, last);
    const UInt kept = bit_cast<u32>(index == wanted) & bit_cast<u32>(has_any);
    const Int offset = bit_cast<i32>(index * stride);

    const UInts words = lang::tabulate(word_count(*attribute.format), [&](u32 word) {
      const u32 size = std::min(bytes - 4 * word, 4U);
      const Int at = offset + 4 * word;
      return size == 3 ? read_at<UInt>(start, at, 2) | read_at<UInt>(start, at + 2, 1) << 16
                       : read_at<UInt>(start, at, size);
    });
    return unpack(*attribute.format, lang::tabulate(words.size(), [&](u32 word) { return words[word] & kept; }));
  }

  const VertexInput& input_;
  const HostStruct<VertexWork> work_ = launched_work<VertexWork>();
  const Int number_ = lang::emit<Int>(ir::Op::GlobalId);
  const UInt vertex_ = read_at<UInt>(work_(work_->vertex_indices), number_ * sizeof(u32));
  const UInt instance_ = read_at<UInt>(work_(work_->instance_indices), number_ * sizeof(u32));
  std::map<u32, UInts> attributes_;  // by location
};

}  // namespace

ir::Module vertex_kernel(const Shader& shader, const VertexInput& input, const VertexLayout& layout) {
  return VertexWriter(shader, input).write(layout);
}

}  // namespace weft::stages
