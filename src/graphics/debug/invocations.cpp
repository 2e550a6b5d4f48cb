#include "graphics/debug/invocations.h"

#include <fmt/core.h>

#include "stages/primitive_work.h"

namespace weft::graphics {

using ir::Stage;

Invocation Invocation::of(Stage stage, const void* work, u32 each, u32 global_id) {
  using namespace stages;
  switch (stage) {
    case Stage::Vertex: {
      const auto& vertices = *static_cast<const VertexWork*>(work);
      if (global_id >= vertices.count) return {stage, {}, false};
      return {stage, {vertices.vertex_indices[global_id], vertices.instance_indices[global_id], vertices.view}};
    }
    case Stage::TessEvaluation: {
      const PointRun& run = static_cast<const EvaluationWork*>(work)->runs[global_id / PointRun::kLanes];
      const u32 lane = global_id % PointRun::kLanes;
      return {stage, {std::bit_cast<u32>(run.u[lane]), std::bit_cast<u32>(run.v[lane]), run.id}, lane < run.count};
    }
    case Stage::Fragment: {
      const auto& fragments = *static_cast<const FragmentWork*>(work);
      const Stamp& stamp = fragments.stamps[global_id / kStampLanes];
      const u32 lane = global_id % kStampLanes;
      Invocation fragment = of(pixel_of(stamp, lane, fragments.tile_x, fragments.tile_y), fragments.layer);
      fragment.is_real = stamp.touches(lane);
      return fragment;
    }
    default: {
      const auto& primitives = *static_cast<const PrimitiveWork*>(work);
      if (global_id / each >= primitives.count) return {stage, {}, false};
      return {stage, {global_id % each, primitives.ids[global_id / each], primitives.view}};
    }
  }
}

bool Invocation::passes(const runtime::PrintFilter& filter) const {
  if (!filter.admits(stage)) return false;
  switch (stage) {
    case Stage::Vertex: return id[0] == filter.id[0];
    case Stage::TessEvaluation: return id[2] == filter.id[0];
    case Stage::Fragment: return id[0] == filter.id[0] && id[1] == filter.id[1];
    default: return id[1] == filter.id[0];
  }
}

void Invocation::describe(check::Site& site) const {
  const auto unless_first = [](const char* what, u32 number) {
    return number == 0 ? std::string() : fmt::format(" {} {}", what, number);
  };
  site.invocation = id;
  switch (stage) {
    case Stage::Vertex: site.who = fmt::format("vertex {}{}", id[0], unless_first("of instance", id[1])); break;
    case Stage::TessControl: site.who = fmt::format("invocation {} of patch {}", id[0], id[1]); break;
    case Stage::Geometry: site.who = fmt::format("invocation {} of primitive {}", id[0], id[1]); break;
    case Stage::Fragment: site.who = fmt::format("pixel ({}, {})", id[0], id[1]); break;
    default:
      site.who = fmt::format("point ({:.4g}, {:.4g}) of patch {}", std::bit_cast<float>(id[0]),
                             std::bit_cast<float>(id[1]), id[2]);
      return;
  }
  site.who += unless_first(stage == Stage::Fragment ? "of layer" : "in view", id[2]);
}

}  // namespace weft::graphics
