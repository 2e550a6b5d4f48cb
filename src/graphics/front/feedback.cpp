#include "graphics/front/feedback.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fail.h"

namespace weft::graphics {
namespace {

/// A record holds a half as a float.
void write_field(std::byte* vertex, const FeedbackLayout::Field& field, u32 word) {
  if (field.type == ir::Type::F16) word = ir::float_bits(ir::Type::F16, std::bit_cast<float>(word));
  std::memcpy(vertex + field.offset, &word, byte_size(field.type));
}

}  // namespace

FeedbackLayout::FeedbackLayout(const stages::Shader& producer, stages::VertexLayout& layout) {
  constexpr u32 kXfb = 11;  // SPIR-V's execution mode
  if (!find_mode(producer.module, kXfb)) return;
  for (const ir::Port& port : producer.outputs) {
    if (!port.capture) continue;
    const ir::Capture& capture = *port.capture;
    const std::string& name = producer.module.variables[port.variable].name;
    if (capture.buffer >= kMaxFeedbackBuffers)
      fail_limit("'{}' is captured in buffer {}, past the limit of {} buffers", name, capture.buffer,
                 kMaxFeedbackBuffers);
    const u64 end = u64{capture.offset} + byte_size(port.type);
    if (std::max<u64>(end, capture.stride) > kMaxFeedbackStride)
      fail_limit("'{}' is captured past the limit of {} bytes for each vertex", name, kMaxFeedbackStride);
    Buffer& buffer = buffers[capture.buffer];
    buffer.stream = port.stream;
    buffer.stride = std::max({buffer.stride, capture.stride, static_cast<u32>(end)});
    buffer.fields.push_back(
        {layout.add(port.slot), capture.offset, bit_width(port.type) < 32 ? port.type : ir::Type::I32});
    if (bit_width(port.type) == 64) buffer.fields.push_back({layout.add(port.slot.next()), capture.offset + 4});
  }
  for (Buffer& buffer : buffers) {
    std::ranges::stable_sort(buffer.fields, {}, &Field::offset);
    buffer.is_dense = buffer.stride == buffer.fields.size() * sizeof(u32);
    for (size_t i = 0; i < buffer.fields.size(); ++i)
      buffer.is_dense &= buffer.fields[i].offset == i * sizeof(u32) && buffer.fields[i].type == ir::Type::I32;
  }
}

void Captures::clear() {
  captures_.clear();
  words_.clear();
}

void Captures::add(const Draw& draw, const FeedbackLayout& layout, u32 stream, const VertexRecords& vertices,
                   Primitives& primitives) {
  Capture& capture = captures_.emplace_back(Capture{&draw, stream, primitives.corners_each, primitives.count});
  for (u32 i = 0; i < kMaxFeedbackBuffers; ++i) {
    const FeedbackLayout::Buffer& buffer = layout.buffers[i];
    if (buffer.fields.empty() || buffer.stream != stream || (*draw.feedback)[i].data == nullptr) continue;
    capture.parts[i] = {&buffer, words_.size()};
    words_.resize(words_.size() + buffer.fields.size() * primitives.count * primitives.corners_each);
    u32* next = &words_[capture.parts[i].first_word];
    for (u32 primitive = 0; primitive < primitives.count; ++primitive) {
      for (u32 corner = 0; corner < primitives.corners_each; ++corner) {
        const u32 vertex = primitives.corner(corner)[primitive];
        for (const FeedbackLayout::Field& field : buffer.fields) *next++ = vertices.integer(vertex, field.word);
      }
    }
  }
}

void Captures::place() {
  for (Capture& capture : captures_) {
    FeedbackBuffers& targets = *capture.draw->feedback;
    const auto bytes_each = [&](u32 i) { return u64{capture.parts[i].buffer->stride} * capture.corners_each; };
    const u32 wanted = capture.count;
    for (u32 i = 0; i < kMaxFeedbackBuffers; ++i) {
      if (capture.parts[i].buffer == nullptr) continue;
      const u64 room = targets[i].size - std::min(targets[i].offset, targets[i].size);
      capture.count = std::min<u64>(capture.count, room / bytes_each(i));
    }
    for (u32 i = 0; i < kMaxFeedbackBuffers && capture.count != 0; ++i) {
      if (capture.parts[i].buffer == nullptr) continue;
      capture.parts[i].place = targets[i].data + targets[i].offset;
      targets[i].offset += capture.count * bytes_each(i);
    }
    if (Counters* const counters = capture.draw->counters) {
      counters->primitives_needing_capture[capture.stream] += wanted;
      counters->primitives_captured[capture.stream] += capture.count;
    }
  }
}

// Bytes between the fields stay as they were.
void Captures::write() const {
  for (const Capture& capture : captures_) {
    const size_t vertices = size_t{capture.count} * capture.corners_each;
    for (const auto& [buffer, first_word, place] : capture.parts) {
      if (place == nullptr) continue;
      const u32* next = &words_[first_word];
      if (buffer->is_dense) {
        std::memcpy(place, next, vertices * buffer->stride);
        continue;
      }
      for (size_t vertex = 0; vertex < vertices; ++vertex)
        for (const FeedbackLayout::Field& field : buffer->fields)
          write_field(place + vertex * buffer->stride, field, *next++);
    }
  }
}

}  // namespace weft::graphics
