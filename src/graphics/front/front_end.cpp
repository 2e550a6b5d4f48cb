#include "graphics/front/front_end.h"

namespace weft::graphics {

void FrontEnd::run(const Pass& pass, const Watches& watches, Batch& batch) {
  binner_.begin(batch.bins);
  for (const Segment& segment : batch.segments) {
    const Command& command = *segment.command;
    if (command.plan == nullptr) {
      add_clear(pass, segment);
      continue;
    }
    const Stopwatch stopwatch(command.draw.times, &DrawTimes::geometry);
    segment.patches != nullptr ? evaluator_.evaluate(watches, segment, vertices_, primitives_)
                               : assemble_and_shade(watches, segment);
    if (primitives_.count == 0) continue;

    const Plan& plan = *command.plan;
    const auto finish = [&](u32 stream, VertexRecords& vertices, Primitives& primitives) {
      if (Counters* counters = command.draw.counters)
        std::atomic_ref(counters->primitives_generated[stream]) += primitives.count;
      if (command.draw.feedback != nullptr)
        batch.captures.add(command.draw, plan.linked.feedback, stream, vertices, primitives);
      if (plan.rasterises && stream == plan.state.rasterization.stream)
        primitive_stage_.rasterise(pass, command, segment.view, vertices, primitives);
    };
    plan.linked.geometry ? geometry_stage_.run(watches, segment, vertices_, primitives_, finish)
                         : finish(0, vertices_, primitives_);
  }
  binner_.finish();
}

void FrontEnd::shade_patches(const Watches& watches, Patches& patches) {
  const Stopwatch stopwatch(patches.source.command->draw.times, &DrawTimes::geometry);
  assemble_and_shade(watches, patches.source);
  patches.shade(watches, vertices_, primitives_);
}

void FrontEnd::assemble_and_shade(const Watches& watches, const Segment& segment) {
  const Command& command = *segment.command;
  assembler_.assemble(segment, command.plan->linked.geometry.has_value(), primitives_);
  count(command.draw, &Counters::input_vertices, assembler_.indices_read());
  count(command.draw, &Counters::input_primitives, primitives_.count);
  if (primitives_.count != 0) shade_vertices(watches, segment);
}

void FrontEnd::add_clear(const Pass& pass, const Segment& segment) {
  const Clear& clear = segment.command->clear;
  const Box pixels = Box::of(clear.rect) & Box::of(pass.area);
  const bool has_views = pass.view_mask != 0;
  const u32 first = has_views ? segment.view : std::min(clear.first_layer, pass.layers);
  const u32 layers = has_views ? 1 : std::min(clear.layers, pass.layers - first);
  if (!pixels.is_empty()) binner_.add_clear({.command = segment.command, .layer = first, .layers = layers}, pixels);
}

void FrontEnd::shade_vertices(const Watches& watches, const Segment& segment) {
  const Draw& draw = segment.command->draw;
  const Plan& plan = *segment.command->plan;
  vertices_.reset(plan.linked.first_layout.words(), assembler_.vertex_count());
  const stages::VertexWork work{
      .vertex_indices = assembler_.vertex_indices(),
      .instance_indices = assembler_.instance_indices(),
      .records = vertices_.bytes().data(),
      .buffers = draw.vertex_buffers,
      .count = vertices_.size(),
      .base_vertex = draw.indices.index_bytes != 0 ? static_cast<u32>(draw.vertex_offset) : draw.first,
      .base_instance = draw.first_instance,
      .draw_index = draw.draw_index,
      .view = segment.view};
  plan.vertex->run(launch_of(draw, ir::Stage::Vertex, watches.area_of(*plan.vertex), &work), work.count);
  count(draw, &Counters::vertex_invocations, work.count);
}

}  // namespace weft::graphics
