#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "random_scene.h"

namespace weft::graphics::oracle {
namespace {

enum class Depths : u8 {
  Level,        ///< A few values, with a w of 1, so that depth tests meet exact ties.
  Slanted,      ///< With a w of 1.
  Perspective,  ///< All in view.
  PastPlanes,   ///< Some before the near plane, or past the far one.
  BehindEye,
};

/// Vertices fall in clusters of about `size` pixels.
struct Style {
  float size;
  u32 vertices;
  bool is_on_grid;  ///< At pixels' centres and corners, so that the fill rule decides.
  Depths depths;
};

Style random_style(Dice& dice, const Material& material) {
  const Rasterization& state = material.state.rasterization;
  const bool is_filled = state.polygon_mode == PolygonMode::Fill,
             has_area = is_filled && corner_count(material.state.assembly.topology) == 3;
  Style style{dice.pick({2.0F, 8.0F, 8.0F, 30.0F, 30.0F, 100.0F, 100.0F, has_area ? 5000.0F : 30.0F}), 0,
              dice.one_in(3), dice.up_to(Depths::BehindEye)};
  style.vertices = style.size < 5    ? dice.between(100, has_area ? 2000 : 200)
                   : style.size < 10 ? dice.between(30, 240)
                   : style.size < 50 ? dice.between(12, 60)
                                     : dice.between(6, 18);
  if (style.depths == Depths::BehindEye && (!state.clips_depth || style.size < 50 || style.size > 1000 ||
                                            material.vertex_input.attributes[kPosition].format->bytes < 16))
    style.depths = Depths::Perspective;
  // Clipping gives an unfilled triangle new edges, which the reference does not draw.
  if (!is_filled) style.depths = std::min(style.depths, Depths::Perspective);
  if (material.vertex_input.attributes[kPosition].format->component_count() < 4)
    style.depths = std::min(style.depths, Depths::Slanted);
  return style;
}

std::vector<Float4> random_positions(Dice& dice, const Style& style, const Material& material) {
  const Viewport& viewport = material.viewports.viewports[0];
  const Topology topology = material.state.assembly.topology;
  const bool is_list = topology == Topology::Points || topology == Topology::Lines || topology == Topology::Triangles ||
                       topology == Topology::Patches;
  const u32 cluster = topology == Topology::TriangleFan ? style.vertices : is_list ? 6 : 12;
  const float width = viewport.width, height = std::abs(viewport.height);
  float x = 0, y = 0, level = 0;
  std::vector<Float4> positions;
  for (u32 i = 0; i < style.vertices; ++i) {
    if (i % 6 == 0) level = static_cast<float>(dice.below(8)) / 7;
    // A strip wanders, and a list jumps.
    if (i == 0 || (is_list && i % cluster == 0)) x = dice.real(0, width), y = dice.real(0, height);
    if (!is_list && i % cluster % 3 == 2 && topology != Topology::TriangleFan) {
      x = std::clamp(x + dice.real(-style.size, style.size), 0.0F, width);
      y = std::clamp(y + dice.real(-style.size, style.size), 0.0F, height);
    }
    const auto near = [&](float centre, float extent) {
      const float pixels = centre + dice.real(-style.size, style.size);
      return (style.is_on_grid ? std::round(pixels * 2) / 2 : pixels) / extent * 2 - 1;
    };
    const float ndc_x = near(x, width), ndc_y = near(y, height);
    const float w = style.depths <= Depths::Slanted ? 1 : dice.real(style.depths == Depths::BehindEye ? -1 : 0.5F, 4);
    const float z = style.depths == Depths::Level        ? level
                    : style.depths == Depths::PastPlanes ? dice.real(-0.4F, 1.3F)
                                                         : dice.real(0.01F, 0.99F);
    positions.push_back(style.depths == Depths::BehindEye ? Float4{ndc_x, ndc_y, 1.1F * w - 0.35F, w}
                                                          : Float4{ndc_x * w, ndc_y * w, z * w, w});
  }
  return positions;
}

void add_indices(Dice& dice, Mesh& mesh, u32 vertices, bool restarts) {
  Draw& draw = mesh.draw;
  const u32 bytes = draw.indices.index_bytes = dice.pick({vertices < 240 ? 1U : 2U, 2U, 4U});
  draw.vertex_offset = dice.pick({0, 0, -5, 3});
  const u32 first_vertex = std::max(draw.vertex_offset, 0);
  mesh.indices.resize(size_t{draw.first + draw.count} * bytes);
  for (u32 i = 0; i < draw.count; ++i) {
    // Some go back, as a real mesh's do, and may make a triangle with no area.
    const u32 vertex = std::max(dice.one_in(5) ? i - std::min(i, dice.below(4)) : i, first_vertex);
    const u32 index = restarts && dice.one_in(14) ? ~0U : vertex - draw.vertex_offset;
    std::memcpy(&mesh.indices[size_t{draw.first + i} * bytes], &index, bytes);
  }
  if (dice.one_in(10)) mesh.indices.resize(mesh.indices.size() - size_t{2} * bytes);
}

}  // namespace

void store(Mesh& mesh, const Material& material, Input input, std::span<const Float4> values, u32 padding) {
  const stages::VertexAttribute& attribute = material.vertex_input.attributes[input];
  const size_t stride = mesh.strides[input] = attribute.offset + attribute.format->bytes + padding;
  mesh.buffers[input].assign(values.size() * stride - padding, std::byte{0x5a});
  for (size_t i = 0; i < values.size(); ++i)
    image::encode_texel(*attribute.format, std::bit_cast<image::Texel>(values[i]),
                        &mesh.buffers[input][i * stride + attribute.offset]);
}

Mesh random_mesh(Dice& dice, const Scene& scene, u32 material_index) {
  const Material& material = scene.materials[material_index];
  const Style style = random_style(dice, material);
  Mesh mesh{.material = material_index,
            .tint = {dice.real(0, 0.1F), dice.real(-0.1F, 0), 0, 0},
            .is_counted = dice.one_in(4)};
  Draw& draw = mesh.draw;
  draw.first = dice.pick({0U, 0U, 1U, 3U});
  draw.count = style.vertices - draw.first;
  draw.first_instance = dice.pick({0U, 0U, 2U});
  draw.instance_count =
      dice.one_in(3) || material.program.picks_viewport || material.program.picks_layer ? dice.between(2, 3) : 1;
  draw.draw_index = dice.below(3);
  if (dice.one_in(2)) add_indices(dice, mesh, style.vertices, material.state.assembly.restarts);

  const bool has_points = material.state.assembly.topology == Topology::Points;
  std::vector<Float4> colors(style.vertices), extras(style.vertices),
      offsets(draw.first_instance + draw.instance_count);
  for (u32 i = 0; i < style.vertices; ++i) {
    for (float& component : colors[i]) component = dice.real(-0.1F, 1.1F);
    if (dice.one_in(3) || material.state.multisampling.alpha_to_coverage) colors[i][3] = dice.pick({0.0F, 1.0F, 1.0F});
    const float size =
        style.is_on_grid ? static_cast<float>(dice.between(1, 12)) : dice.real(0.5F, std::min(style.size, 30.0F));
    extras[i] = {dice.real(-0.4F, 1), dice.real(0, 1), has_points ? size : 1, dice.real(0, 1)};
  }
  for (u32 i = draw.first_instance + 1; i < offsets.size(); ++i)
    offsets[i] = {dice.real(-0.3F, 0.3F), dice.real(-0.3F, 0.3F), 0, 0};
  if (dice.one_in(12)) colors.resize(colors.size() - 2);
  const std::vector<Float4> positions = random_positions(dice, style, material);
  store(mesh, material, kPosition, positions, 4 * dice.below(3));
  store(mesh, material, kColor, colors, 4 * dice.below(3));
  store(mesh, material, kExtra, extras);
  store(mesh, material, kOffset, offsets);
  return mesh;
}

}  // namespace weft::graphics::oracle
