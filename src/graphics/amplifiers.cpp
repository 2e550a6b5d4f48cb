#include "graphics/amplifiers.h"

#include <algorithm>

#include "base/fail.h"
#include "stages/tessellation.h"

namespace weft::graphics {
namespace {

// SPIR-V's numbers.
enum class TessellationExecutionMode : u32 {
  FractionalEven = 2,
  FractionalOdd = 3,
  Clockwise = 4,
  Points = 10,
  Triangles = 22,
  Quads = 24,
  Isolines = 25,
  OutputVertices = 26,
};

std::optional<u32> mode_of_either(const ir::Module& first, const ir::Module& second, TessellationExecutionMode mode) {
  const std::optional<u32> found = find_mode(first, static_cast<u32>(mode));
  return found ? found : find_mode(second, static_cast<u32>(mode));
}

TessellationMode tessellation_mode(const ir::Module& control, const ir::Module& evaluation) {
  using enum TessellationExecutionMode;
  const auto says = [&](TessellationExecutionMode mode) {
    return mode_of_either(control, evaluation, mode).has_value();
  };
  if (!says(Triangles) && !says(Quads) && !says(Isolines))
    fail_invalid("neither tessellation shader asks for triangles, quads or isolines");
  TessellationMode mode{.makes_points = says(Points), .is_clockwise = says(Clockwise)};
  if (says(Quads)) mode.domain = Domain::Quads;
  if (says(Isolines)) mode.domain = Domain::Isolines;
  if (says(FractionalEven)) mode.spacing = Spacing::FractionalEven;
  if (says(FractionalOdd)) mode.spacing = Spacing::FractionalOdd;
  return mode;
}

}  // namespace

LinkedTessellation::LinkedTessellation(const stages::Shader& control_shader, const stages::Shader& evaluation_shader,
                                       const stages::VertexLayout& inputs, stages::VertexLayout outputs,
                                       const KernelMaker& make)
    : mode(tessellation_mode(control_shader.module, evaluation_shader.module)),
      patch(stages::patch_layout(control_shader, output_patch_size(control_shader.module, evaluation_shader.module))),
      layout(std::move(outputs)),
      control(
          make(control_shader, stages::control_kernel(control_shader, inputs, patch), {.each = patch.vertex_count})),
      evaluation(make(evaluation_shader,
                      stages::evaluation_kernel(evaluation_shader, patch, mode.domain == Domain::Triangles, layout),
                      {layout.bytes()})) {}

LinkedGeometry::LinkedGeometry(const stages::Shader& shader, const stages::VertexLayout& inputs,
                               const stages::VertexLayout& outputs, const KernelMaker& make)
    : modes(shader.module),
      kernel(make(shader, stages::geometry_kernel(shader, inputs, outputs), {outputs.bytes(), modes.invocations})) {}

u32 output_patch_size(const ir::Module& control, const ir::Module& evaluation) {
  const u32 size = mode_of_either(control, evaluation, TessellationExecutionMode::OutputVertices).value_or(0);
  if (size == 0) fail_invalid("neither tessellation shader says how many vertices a patch has");
  if (size > stages::kMaxPatchSize)
    fail_limit("the control shader gives {} vertices, past the limit of {}", size, stages::kMaxPatchSize);
  return size;
}

stages::VertexLayout layout_between(const stages::Shader& producer, const stages::Shader& consumer) {
  stages::VertexLayout layout;
  for (const ir::Port& input : consumer.inputs) {
    const auto gives_it = [&](const ir::Port& output) {
      return output.slot == input.slot && stages::is_written(producer, output);
    };
    if (input.is_per_vertex &&
        (input.slot.built_in == ir::BuiltIn::None || std::ranges::any_of(producer.outputs, gives_it)))
      layout.add(input);
  }
  return layout;
}

}  // namespace weft::graphics
