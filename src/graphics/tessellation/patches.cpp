#include "graphics/tessellation/patches.h"

#include <algorithm>
#include <cstring>

namespace weft::graphics {
namespace {

using stages::PointRun;

/// The most that a patch has. A geometry shader's share of one is cut to give no more.
constexpr u32 kMostPatchPrimitives = 2 * kMaxTessellationLevel * kMaxTessellationLevel;

const LinkedTessellation& tessellation_of(const Segment& segment) {
  return *segment.command->plan->linked.tessellation;
}

}  // namespace

void Patches::shade(const Watches& watches, VertexRecords& vertices, Primitives& primitives) {
  const Draw& draw = source.command->draw;
  const LinkedTessellation& linked = tessellation_of(source);
  ids_.assign(primitives.ids(), primitives.ids() + primitives.count);
  sizes_.resize(primitives.count);
  if (primitives.count == 0) return;

  // Zeros, so that an output which is never written does not show what some other patch left.
  const u32 spare_patches = linked.control.lanes() / linked.patch.vertex_count;
  records_.assign(size_t{primitives.count + spare_patches} * linked.patch.bytes(), {});
  const stages::PrimitiveWork work = work_on(vertices, primitives, source.view, records_.data());
  linked.control.run(launch_of(draw, ir::Stage::TessControl, watches.area_of(linked.control), &work),
                     primitives.count * linked.patch.vertex_count);
  count(draw, &Counters::control_patches, primitives.count);
  for (u32 patch = 0; patch < primitives.count; ++patch) sizes_[patch] = count_primitives(linked.mode, levels(patch));
}

void Patches::cut(const std::function<void(const Segment&)>& take) const {
  const Plan& plan = *source.command->plan;
  const u32 largest_part = std::max(plan.segment_primitives, kMostPatchPrimitives / plan.amplification);
  for (u32 first = 0, end = 0; first < sizes_.size(); first = end) {
    u32 sum = sizes_[end++];
    while (end < sizes_.size() && sum + sizes_[end] <= plan.segment_primitives) sum += sizes_[end++];
    for (u32 done = 0; done < sum; done += largest_part)
      take({.command = source.command,
            .first = first,
            .end = end,
            .view = source.view,
            .most_primitives = std::min(sum - done, largest_part),
            .patches = this,
            .skipped_primitives = done});
  }
}

TessellationMode Patches::mode() const {
  TessellationMode mode = tessellation_of(source).mode;
  mode.origin_is_lower_left = source.command->draw.state->assembly.domain_origin_is_lower_left;
  return mode;
}

TessellationLevels Patches::levels(u32 patch) const {
  TessellationLevels levels;
  std::memcpy(&levels, &records_[size_t{patch} * tessellation_of(source).patch.bytes()], sizeof levels);
  return levels;
}

void Evaluator::evaluate(const Watches& watches, const Segment& segment, VertexRecords& vertices,
                         Primitives& primitives) {
  const Draw& draw = segment.command->draw;
  const LinkedTessellation& linked = tessellation_of(segment);
  const Patches& patches = *segment.patches;
  if (patches.mode() != tessellator_.mode()) tessellator_ = Tessellator(patches.mode());
  primitives.reset(linked.mode.corner_count(), segment.most_primitives);
  runs_.clear();
  u32 points = 0;
  for (u32 patch = segment.first; patch < segment.end; ++patch) {
    if (patches.sizes_[patch] == 0) continue;
    const DomainMesh& whole = tessellator_.tessellate(patches.levels(patch));
    const bool is_cut = patches.sizes_[patch] > segment.most_primitives;
    const DomainMesh& mesh = is_cut ? part_of(whole, segment.skipped_primitives, segment.most_primitives) : whole;
    add_primitives(mesh, patches.ids_[patch], primitives);
    add_points(mesh, patch, patches.ids_[patch]);
    points += mesh.points.size();
  }
  primitives.choose_provoking(draw.state->assembly.last_vertex_provokes);

  vertices.reset(linked.layout.words(), runs_.size() * PointRun::kLanes);
  PointRun spare = runs_.back();
  spare.count = 0;
  runs_.insert(runs_.end(), linked.evaluation.lanes() / PointRun::kLanes - 1, spare);
  const stages::EvaluationWork work{runs_.data(), patches.records_.data(), vertices.bytes().data(), segment.view};
  linked.evaluation.run(launch_of(draw, ir::Stage::TessEvaluation, watches.area_of(linked.evaluation), &work),
                        vertices.size());
  count(draw, &Counters::evaluation_invocations, points);
}

/// Some of a mesh's primitives, with only the points that they name.
const DomainMesh& Evaluator::part_of(const DomainMesh& mesh, u32 first, u32 count) {
  constexpr u16 kUnnamed = 0xffff;
  const size_t each = tessellator_.mode().corner_count();
  part_.points.clear();
  part_.corners.clear();
  numbers_in_part_.assign(mesh.points.size(), kUnnamed);
  for (const u16 point : std::span(mesh.corners).subspan(first * each, count * each)) {
    if (numbers_in_part_[point] == kUnnamed) {
      numbers_in_part_[point] = part_.points.size();
      part_.points.push_back(mesh.points[point]);
    }
    part_.corners.push_back(numbers_in_part_[point]);
  }
  return part_;
}

/// Before the mesh's points are added.
void Evaluator::add_primitives(const DomainMesh& mesh, u32 id, Primitives& primitives) const {
  const size_t each = primitives.corners_each, added = mesh.corners.size() / each;
  const u32 first_vertex = runs_.size() * PointRun::kLanes;
  for (u32 i = 0; i < each; ++i) {
    u32* const list = primitives.corner(i) + primitives.count;
    for (size_t k = 0; k < added; ++k) list[k] = first_vertex + mesh.corners[k * each + i];
  }
  std::fill_n(primitives.ids() + primitives.count, added, id);
  primitives.count += added;
}

void Evaluator::add_points(const DomainMesh& mesh, u32 patch, u32 id) {
  for (u32 first = 0; first < mesh.points.size(); first += PointRun::kLanes) {
    const u32 count = std::min<u32>(mesh.points.size() - first, PointRun::kLanes);
    PointRun& run = runs_.emplace_back(PointRun{.count = count, .patch = patch, .id = id});
    for (u32 lane = 0; lane < PointRun::kLanes; ++lane) {
      const DomainPoint point = mesh.points[first + std::min(lane, count - 1)];
      run.u[lane] = point.u;
      run.v[lane] = point.v;
    }
  }
}

}  // namespace weft::graphics
