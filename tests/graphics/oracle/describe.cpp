#include <fmt/core.h>

#include "random_scene.h"

namespace weft::graphics::oracle {
namespace {

std::string_view last_word(std::string_view path) { return path.substr(path.find_last_of(".>") + 1); }

/// The fields that are not zero, as `name=value`, with enumerators by number.
class Fields {
 public:
  template <class T>
  void add(std::string_view name, T value) {
    if (value != T()) text += fmt::format(" {}={:g}", last_word(name), static_cast<double>(value));
  }
  void add(std::string_view name, const Rect& rect) {
    text += fmt::format(" {}={}x{}+{}+{}", last_word(name), rect.width, rect.height, rect.x, rect.y);
  }
  std::string text;
};

#define SHOW(field) out.add(#field, field)

void show(Fields& out, const Material& material) {
  const auto& [assembly, raster, multisampling, tests, blending] = material.state;
  const Program& program = material.program;
  const Viewport& viewport = material.viewports.viewports[0];
  const TargetBlend& blend = blending.targets[0];
  SHOW(assembly.topology), SHOW(assembly.restarts), SHOW(assembly.last_vertex_provokes);
  SHOW(raster.discards), SHOW(raster.clamps_depth), SHOW(raster.clips_depth), SHOW(raster.near_is_minus_one);
  SHOW(raster.cull), SHOW(raster.polygon_mode), SHOW(raster.line_mode), SHOW(raster.line_width);
  SHOW(raster.bias.constant), SHOW(raster.bias.slope), SHOW(raster.bias.clamp);
  SHOW(viewport.x), SHOW(viewport.y), SHOW(viewport.width), SHOW(viewport.height), SHOW(viewport.min_depth);
  SHOW(viewport.max_depth), SHOW(material.viewports.scissors[0]);
  out.add("masked_samples", ~multisampling.sample_mask & 255);
  SHOW(multisampling.shades_each_sample), SHOW(multisampling.alpha_to_coverage), SHOW(multisampling.alpha_to_one);
  SHOW(tests.tests_depth), SHOW(tests.writes_depth), SHOW(tests.compare), SHOW(tests.tests_bounds),
      SHOW(tests.tests_stencil);
  SHOW(blending.uses_logic_op), SHOW(blend.write_mask);
  if (blend.is_enabled) SHOW(blend.color.source), SHOW(blend.color.destination), SHOW(blend.color.op);
  out.text += fmt::format(" {}\n  program:", material.vertex_input.attributes[kColor].format->name);
  SHOW(program.interpolation), SHOW(program.location), SHOW(program.source), SHOW(program.discard), SHOW(program.relay);
  SHOW(program.clips), SHOW(program.culls), SHOW(program.picks_viewport), SHOW(program.picks_layer);
  SHOW(program.reads_facing), SHOW(program.reads_primitive_id), SHOW(program.writes_depth), SHOW(program.writes_mask);
  SHOW(program.tests_early), SHOW(program.has_second_source);
}

}  // namespace

std::string describe(const Scene& scene) {
  Fields out{"scene:"};
  SHOW(scene.width), SHOW(scene.height), SHOW(scene.layers), SHOW(scene.samples), SHOW(scene.view_mask),
      SHOW(scene.area);
  for (u32 i = 0; i < kTargetCount; ++i) {
    const Target& target = scene.targets[i];
    if (!target.format) continue;
    out.text += fmt::format("\ntarget {}: {}", i, target.format->name);
    SHOW(target.load), SHOW(target.is_stored);
    if (target.resolve) out.text += fmt::format(" resolve={}", static_cast<u32>(*target.resolve));
  }
  for (u32 i = 0; i < scene.materials.size(); ++i) {
    out.text += fmt::format("\nmaterial {}:", i);
    show(out, scene.materials[i]);
  }
  for (u32 i = 0; i < scene.steps.size(); ++i) {
    out.text += fmt::format("\nstep {}: ", i);
    if (const auto* mesh = std::get_if<Mesh>(&scene.steps[i])) {
      out.text += fmt::format("draw with material {}", mesh->material);
      SHOW(mesh->draw.count), SHOW(mesh->draw.indices.index_bytes), SHOW(mesh->draw.instance_count),
          SHOW(mesh->is_counted);
    } else if (const auto* clear = std::get_if<Clear>(&scene.steps[i])) {
      out.text += "clear";
      SHOW(clear->aspect), SHOW(clear->color), SHOW(clear->rect);
    } else {
      out.text += "flush";
    }
  }
  return out.text + "\n";
}

#undef SHOW

}  // namespace weft::graphics::oracle
