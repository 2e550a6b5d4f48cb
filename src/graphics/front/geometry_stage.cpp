#include "graphics/front/geometry_stage.h"

#include <algorithm>
#include <cstring>

namespace weft::graphics {
namespace {

constexpr u32 kMostEmittedAtOnce = 2 * stages::kMaxEmittedVertices;

}  // namespace

void GeometryStage::run(const Watches& watches, const Segment& segment, VertexRecords& vertices, Primitives& primitives,
                        const Take& take) {
  const Draw& draw = segment.command->draw;
  const Pipeline::Linked& linked = segment.command->plan->linked;
  const auto& [modes, kernel] = *linked.geometry;
  const u32 invocations = primitives.count * modes.invocations;
  rows_.reset(linked.layout.words(), (invocations + kernel.lanes()) * modes.max_vertices);
  marks_.assign(rows_.size(), 0);
  stages::PrimitiveWork work = work_on(vertices, primitives, segment.view, rows_.bytes().data());
  work.marks = marks_.data();
  kernel.run(launch_of(draw, ir::Stage::Geometry, watches.area_of(kernel), &work), invocations);
  count(draw, &Counters::geometry_invocations, invocations);

  for (u32 row = 0; row < invocations;) {
    emitted_.reset(rows_.words_each(), 0);
    for (Primitives& stream : streams_) stream.reset(modes.corner_count, kMostEmittedAtOnce);
    for (; row < invocations && emitted_.size() + modes.max_vertices <= kMostEmittedAtOnce; ++row) {
      const u32 first = row * modes.max_vertices;
      u32 length = 0;
      while (length < modes.max_vertices && marks_[first + length] != 0) ++length;
      add_row(first, length, primitives.ids()[row / modes.invocations], draw.state->assembly.last_vertex_provokes);
    }
    for (u32 stream = 0; stream < kMaxStreams; ++stream) {
      if (streams_[stream].count == 0) continue;
      count(draw, &Counters::geometry_primitives, streams_[stream].count);
      take(stream, emitted_, streams_[stream]);
    }
  }
}

void GeometryStage::add_row(u32 first, u32 length, u32 id, bool last_provokes) {
  const u32 first_vertex = emitted_.size();
  emitted_.resize(first_vertex + length);
  std::memcpy(emitted_[first_vertex], rows_[first], size_t{length} * rows_.bytes_each());

  struct Strip {
    u32 length = 0;
    std::array<u32, 3> latest{};
  };
  std::array<Strip, kMaxStreams> strips;
  for (u32 i = 0; i < length; ++i) {
    const u8 mark = marks_[first + i];
    Primitives& stream = streams_[mark & stages::kStreamBits];
    Strip& strip = strips[mark & stages::kStreamBits];
    strip.length = (mark & stages::kContinuesStrip) != 0 ? strip.length + 1 : 1;
    strip.latest = {strip.latest[1], strip.latest[2], first_vertex + i};
    if (strip.length < stream.corners_each) continue;
    // Every other triangle is turned over, in a way that leaves its provoking vertex in place.
    std::array<u32, 3> turned = strip.latest;
    if (stream.corners_each == 3 && strip.length % 2 == 0) std::swap(turned[1], turned[last_provokes ? 0 : 2]);
    const std::span<const u32> corners = std::span(turned).last(stream.corners_each);
    stream.add(corners, last_provokes ? corners.back() : corners.front(), id);
  }
}

}  // namespace weft::graphics
