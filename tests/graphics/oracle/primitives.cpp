#include "primitives.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace weft::graphics::oracle {
namespace {

Float4 fetch(const Material& material, const Mesh& mesh, Input input, u32 vertex, u32 instance) {
  const stages::VertexAttribute& attribute = material.vertex_input.attributes[input];
  if (!attribute.format) return {0, 0, 0, 1};
  const stages::VertexRate& rate = material.vertex_input.rates[input];
  const u32 per_instance = mesh.draw.first_instance + (rate.divisor == 0 ? 0 : instance / rate.divisor);
  const u64 at = u64{rate.is_per_instance ? per_instance : vertex} * mesh.strides[input] + attribute.offset;
  std::array<std::byte, 16> bytes{};
  if (at + attribute.format->bytes <= mesh.buffers[input].size())
    std::copy_n(&mesh.buffers[input][at], attribute.format->bytes, bytes.data());
  return std::bit_cast<Float4>(image::decode_texel(*attribute.format, bytes.data()));
}

Corner shade_vertex(const Material& material, const Mesh& mesh, u32 vertex, u32 instance, u32 view) {
  const auto input = [&](Input which) { return fetch(material, mesh, which, vertex, instance); };
  const Float4 extra = input(kExtra), offset = input(kOffset);
  Corner out{.position = input(kPosition), .color = input(kColor), .point_size = extra[2], .depth = extra[3]};
  for (u32 i = 0; i < 4; ++i) out.position[i] += offset[i];
  out.position[0] += static_cast<float>(view) * 0.125F;
  if (material.program.clips) out.clip_distances = {extra[0], 0.875F - extra[1]};
  if (material.program.culls) out.cull_distance = extra[1] - 0.5F;
  out.tag = vertex * 7 + (mesh.draw.first_instance + instance) * 131 + mesh.draw.draw_index * 17;
  return out;
}

/// The vertex numbers between restarts.
std::vector<std::vector<u32>> runs_of(const Mesh& mesh, bool restarts) {
  const Draw& draw = mesh.draw;
  const u32 bytes = draw.indices.index_bytes;
  std::vector<std::vector<u32>> runs(1);
  for (u64 i = draw.first; i < u64{draw.first} + draw.count; ++i) {
    u32 index = 0;
    if (bytes != 0 && (i + 1) * bytes <= mesh.indices.size()) std::memcpy(&index, &mesh.indices[i * bytes], bytes);
    if (bytes == 0) {
      runs.back().push_back(static_cast<u32>(i));
    } else if (restarts && index == ~0U >> (32 - 8 * bytes)) {
      runs.emplace_back();
    } else {
      runs.back().push_back(index + draw.vertex_offset);
    }
  }
  return runs;
}

/// Primitive `i` of a run, as the specification's section "Primitive Topologies" has it.
struct Pick {
  std::array<u32, 3> places;  ///< The first provokes by default.
  u32 last_provoking;         ///< Which of them provokes otherwise.
  u32 needed;                 ///< How long the run must be.
};

Pick pick(Topology topology, u32 i) {
  const u32 odd = i % 2;
  switch (topology) {
    case Topology::Points: return {{i}, 0, i + 1};
    case Topology::Lines: return {{2 * i, 2 * i + 1}, 1, 2 * i + 2};
    case Topology::LineStrip: return {{i, i + 1}, 1, i + 2};
    case Topology::TriangleStrip: return {{i, i + 1 + odd, i + 2 - odd}, 2 - odd, i + 3};
    case Topology::TriangleFan: return {{i + 1, i + 2, 0}, 1, i + 3};
    case Topology::LinesWithAdjacency: return {{4 * i + 1, 4 * i + 2}, 1, 4 * i + 4};
    case Topology::LineStripWithAdjacency: return {{i + 1, i + 2}, 1, i + 4};
    case Topology::TrianglesWithAdjacency: return {{6 * i, 6 * i + 2, 6 * i + 4}, 2, 6 * i + 6};
    case Topology::TriangleStripWithAdjacency:
      return {{2 * i, 2 * i + 2 + 2 * odd, 2 * i + 4 - 2 * odd}, 2 - odd, 2 * i + 6};
    case Topology::Patches: return {{3 * i, 3 * i + 1, 3 * i + 2}, 0, 3 * i + 3};  // As the relay has it.
    default: return {{3 * i, 3 * i + 1, 3 * i + 2}, 2, 3 * i + 3};
  }
}

}  // namespace

std::vector<Primitive> primitives_of(const Scene& scene, const Mesh& mesh, u32 view) {
  const Material& material = scene.materials[mesh.material];
  const Assembly& assembly = material.state.assembly;
  const std::vector<std::vector<u32>> runs = runs_of(mesh, assembly.restarts);
  std::vector<Primitive> all;
  for (u32 instance = 0; instance < mesh.draw.instance_count; ++instance) {
    const u32 instance_index = mesh.draw.first_instance + instance;
    Primitive primitive{.corner_count = corner_count(assembly.topology),
                        .viewport = material.program.picks_viewport ? instance_index % material.viewports.count : 0,
                        .layer = material.program.picks_layer ? instance_index % scene.layers : view};
    for (const std::vector<u32>& run : runs) {
      for (u32 i = 0; pick(assembly.topology, i).needed <= run.size(); ++i, ++primitive.id) {
        const Pick picked = pick(assembly.topology, i);
        primitive.provoking = assembly.last_vertex_provokes ? picked.last_provoking : 0;
        bool is_culled = true;
        for (u32 k = 0; k < primitive.corner_count; ++k) {
          primitive.corners[k] = shade_vertex(material, mesh, run[picked.places[k]], instance, view);
          is_culled &= primitive.corners[k].cull_distance < 0;
        }
        if (!is_culled) all.push_back(primitive);
      }
    }
  }
  return all;
}

}  // namespace weft::graphics::oracle
