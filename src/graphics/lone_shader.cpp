#include "graphics/lone_shader.h"

#include "graphics/linked.h"
#include "stages/tessellation.h"
#include "stages/vertex.h"

namespace weft::graphics {
namespace {

// SPIR-V's numbers. Either tessellation shader may leave these to the other.
constexpr u32 kTrianglesMode = 22, kOutputVerticesMode = 26;

u32 lone_patch_size(const ir::Module& module) {
  return find_mode(module, kOutputVerticesMode) ? output_patch_size(module, module) : 4;
}

u32 lone_lanes(const Shader& given) {
  const u32 subgroup_size = given.options.subgroup_size;
  switch (given.module.stage) {
    case ir::Stage::Vertex: return kVertexLanes;
    case ir::Stage::TessControl: return stages::lanes_for_primitives(lone_patch_size(given.module), subgroup_size);
    case ir::Stage::TessEvaluation: return stages::PointRun::kLanes;
    case ir::Stage::Geometry:
      return stages::lanes_for_primitives(stages::GeometryModes(given.module).invocations, subgroup_size);
    default: return kFragmentLanes;
  }
}

ir::Module lone_kernel(const stages::Shader& shader) {
  stages::VertexLayout inputs, outputs;
  stages::PatchLayout patch;
  patch.vertex_count = lone_patch_size(shader.module);
  VertexInput attributes;
  for (const ir::Port& port : shader.outputs)
    if (stages::is_written(shader, port)) outputs.add(port);
  for (const ir::Port& port : shader.inputs) {
    const bool is_own = port.slot.built_in == ir::BuiltIn::None;
    if (is_own || port.is_per_vertex) {
      inputs.add(port);
      (port.is_per_vertex ? patch.vertex : patch.whole).add(port);
    }
    if (is_own && port.slot.location() < attributes.attributes.size())
      attributes.attributes[port.slot.location()] = {
          .format = image::find_format(is_float(port.type) ? "rgba32f" : "rgba32ui"),
          .offset = 16 * port.slot.location()};
  }
  switch (shader.module.stage) {
    case ir::Stage::Vertex: return stages::vertex_kernel(shader, attributes, outputs);
    case ir::Stage::TessControl:
      return stages::control_kernel(shader, inputs, stages::patch_layout(shader, patch.vertex_count));
    case ir::Stage::TessEvaluation:
      return stages::evaluation_kernel(shader, patch, find_mode(shader.module, kTrianglesMode).has_value(), outputs);
    case ir::Stage::Geometry: return stages::geometry_kernel(shader, inputs, outputs);
    default: return stages::fragment_kernel(shader, {}, inputs);
  }
}

}  // namespace

Shader kernel_of_lone_shader(Shader given) {
  if (given.module.stage == ir::Stage::Compute) return given;
  const u32 lanes = lone_lanes(given);
  const stages::Shader shader(std::move(given.module), std::move(given.options), lanes);
  return {lone_kernel(shader), shader.options};
}

}  // namespace weft::graphics
