#include "graphics/front/primitive_stage.h"

#include <cfloat>
#include <cmath>

namespace weft::graphics {
namespace {

/// The pixels whose centres lie in a viewport. The guard band leaves it to the scissor to stop there.
Box pixels_of(const Viewport& viewport) {
  const auto limit = [](float at) { return static_cast<i32>(at > 0 ? std::min<float>(at, kMaxFramebufferExtent) : 0); };
  const auto first = [&](float a, float b) { return limit(std::ceil(std::min(a, b) - 0.5F)); };
  const auto end = [&](float a, float b) { return limit(std::ceil(std::max(a, b) - 0.5F)); };
  const float right = viewport.x + viewport.width, bottom = viewport.y + viewport.height;
  return {first(viewport.x, right), first(viewport.y, bottom), end(viewport.x, right), end(viewport.y, bottom)};
}

/// For triangles that have been clipped already.
void stop_clipping(SetUpWork& work) {
  work.reach = kGuardReach;
  work.near = -FLT_MAX;
  work.far = FLT_MAX;
}

// A triangle's planes start at its first vertex. One near the eye may be far off the screen, with a 1/w that is
// thousands of times any pixel's, and so would its rounding errors be.
void start_at_deepest(std::span<u32> polygon, const VertexRecords& vertices) {
  const auto deepest = std::ranges::max_element(polygon, {}, [&](u32 vertex) { return vertices[vertex][3]; });
  std::rotate(polygon.begin(), deepest, polygon.end());
}

// Vertices are shared, so each primitive gets a copy of its provoking one to carry its id.
void give_primitive_ids(VertexRecords& vertices, Primitives& primitives, u32 word) {
  for (u32 i = 0; i < primitives.count; ++i) {
    primitives.provoking()[i] = vertices.add_copy(vertices, primitives.provoking()[i]);
    vertices.set_integer(primitives.provoking()[i], word, primitives.ids()[i]);
  }
}

}  // namespace

void PrimitiveStage::rasterise(const Pass& pass, const Command& command, u32 view, VertexRecords& vertices,
                               Primitives& primitives) {
  const Plan& plan = *command.plan;
  const FixedWords& words = plan.linked.words;
  if (words.primitive_id) give_primitive_ids(vertices, primitives, *words.primitive_id);
  primitives.pad();
  block_with_vertices_ = nullptr;
  clipper_outputs_ = 0;

  const auto run_of = [&](u32 i) {
    const auto given = [&](std::optional<u32> word) {
      return word ? vertices.integer(primitives.provoking()[i], *word) : 0;
    };
    const u32 viewport = given(words.viewport);
    return Run{.command = &command,
               .layer = pass.view_mask != 0 ? view : std::min(given(words.layer), pass.layers - 1),
               .view = static_cast<u8>(view),
               .viewport = static_cast<u8>(viewport < command.draw.viewports.size() ? viewport : 0)};
  };
  for (u32 first = 0, end = 0; first < primitives.count; first = end) {
    Run run = run_of(first);
    const Viewport& viewport = command.draw.viewports[run.viewport];
    run.scissor = Box::of(pass.area) & Box::of(command.draw.scissors[run.viewport]);
    // A point is clipped by its centre alone.
    if (primitives.corners_each != 1) run.scissor = run.scissor & pixels_of(viewport);
    end = words.layer || words.viewport ? first + 1 : primitives.count;
    while (end < primitives.count && run_of(end).layer == run.layer && run_of(end).viewport == run.viewport) ++end;
    const Rasterization& state = plan.state.rasterization;
    const bool covers_by_centre =
        state.line_mode == LineMode::Bresenham &&
        (primitives.corners_each == 2 || (primitives.corners_each == 3 && state.polygon_mode == PolygonMode::Line));
    run.sample_reach = covers_by_centre ? 0 : stages::sample_reach(plan.samples);
    const Group group{run, Projection(viewport, state), vertices, primitives, first, end};
    plan.shape == Shape::Widened ? widen(group) : fill(group);
  }
  count(command.draw, &Counters::clipper_inputs, primitives.count);
  count(command.draw, &Counters::clipper_outputs, clipper_outputs_);
}

SetUpWork PrimitiveStage::work_for(const Group& group) const {
  const Plan& plan = *group.run.command->plan;
  const Rasterization& state = plan.state.rasterization;
  const bool front_is_clockwise = state.front_face == FrontFace::Clockwise;
  const auto keeps = [&](bool is_front) {
    return state.cull == Cull::None || state.cull == (is_front ? Cull::Back : Cull::Front);
  };
  return {.line_width = state.width_of_lines(),
          .point_size_offset = plan.linked.words.point_size.value_or(0) * u32{sizeof(float)},
          .scale = group.projection.scale,
          .offset = group.projection.offset,
          .reach = plan.shape == Shape::Point ? kGuardReach : kClipReach,
          .near = group.projection.near,
          .far = group.projection.far,
          .scissor = group.run.scissor,
          .sample_reach = group.run.sample_reach,
          .keeps_clockwise = keeps(front_is_clockwise),
          .keeps_counter_clockwise = keeps(!front_is_clockwise),
          .front_is_clockwise = front_is_clockwise,
          .bias = state.bias,
          .depth_unit = plan.depth_unit};
}

/// Leaves the triangles near the head of the arena, after room for the vertices if their block lacks those.
SetUpResult PrimitiveStage::set_up(const Run& run, SetUpWork work, VertexRecords& vertices, Primitives& primitives,
                                   u32 first, u32 end) {
  const Plan& plan = *run.command->plan;
  work.count = end - first;
  const size_t places = work.count + SetUpWork::kSpareTriangles;
  if (marks_.size() < places) marks_.resize(places);
  if (reaches_.size() < places) reaches_.resize(places);

  std::byte* room = arena_.peek<std::byte>(places * sizeof(Triangle));
  vertices_to_keep_ = {};
  if (block_with_vertices_ != arena_.block() && plan.shading != Shading::Never &&
      plan.linked.words.is_read_by_fragments) {
    vertices_to_keep_ = vertices.bytes();
    // With room for the later groups too, so that they need no copy of their own.
    const size_t all_places = primitives.count - first + SetUpWork::kSpareTriangles;
    room = arena_.peek<std::byte>(Arena::rounded(vertices_to_keep_.size()) + all_places * sizeof(Triangle));
    vertices_in_block_ = room - arena_.block();
  }
  work.triangles = reinterpret_cast<Triangle*>(room + Arena::rounded(vertices_to_keep_.size()));
  work.vertices_in_block = vertices_in_block_;

  work.vertices = vertices.bytes().data();
  work.vertex_bytes = vertices.bytes_each();
  for (u32 i = 0; i < primitives.corners_each; ++i) work.corners[i] = primitives.corner(i) + first;
  work.provoking = primitives.provoking() + first;
  work.reaches = reaches_.data();
  work.marks = marks_.data();
  SetUpResult result;
  work.result = &result;
  plan.set_up->call(&work);
  return result;
}

/// Keeps what set_up() left.
void PrimitiveStage::keep(Run run, u32 count) {
  if (count == 0) return;
  arena_.keep_copy(vertices_to_keep_);
  run.block = block_with_vertices_ = arena_.block();
  run.first_triangle = reinterpret_cast<const std::byte*>(arena_.keep<Triangle>(count)) - run.block;
  binner_.add_triangles(run, std::span(reaches_).first(count));
}

void PrimitiveStage::fill(const Group& group) {
  const FixedWords& words = group.run.command->plan->linked.words;
  const SetUpWork work = work_for(group);
  const SetUpResult result = set_up(group.run, work, group.vertices, group.primitives, group.first, group.end);
  if (result.needs_clipping != 0 || words.has_distances()) return clip(group, work);
  clipper_outputs_ += group.end - group.first;
  keep(group.run, result.kept);
}

// Sets up the whole group again, with each marked primitive's pieces in its place.
void PrimitiveStage::clip(const Group& group, SetUpWork work) {
  const FixedWords& words = group.run.command->plan->linked.words;
  Primitives& given = group.primitives;
  const u32 given_vertices = group.vertices.size(), corner_count = given.corners_each;
  Clipper clipper(group.vertices, words, group.projection, kClipReach - (corner_count == 2 ? kMaxLineWidth : 0));
  if (corner_count != 1) stop_clipping(work);
  std::swap(first_marks_, marks_);
  clipped_.reset(corner_count, Bin::kCapacity + Clipper::kMaxCorners);

  const auto drain = [&] {
    if (clipped_.count == 0) return;
    if (group.vertices.size() > given_vertices) block_with_vertices_ = nullptr;
    clipped_.pad();
    keep(group.run, set_up(group.run, work, group.vertices, clipped_, 0, clipped_.count).kept);
    clipper_outputs_ += std::exchange(clipped_.count, 0);
    group.vertices.resize(given_vertices);
  };
  for (u32 i = group.first; i < group.end; ++i) {
    const std::array all = given.corners_of(i);
    const auto corners = std::span(all).first(corner_count);
    const u32 provoking = given.provoking()[i];
    const Mark mark = corner_count == 1 ? Mark::Whole : first_marks_[i - group.first];
    const bool may_be_cut = mark == Mark::NeedsClipping || words.has_distances();
    if (mark == Mark::OutOfView || (may_be_cut && clipper.is_culled(corners))) continue;
    const auto is_cut = [&](u32 vertex) { return clipper.has_negative_distance(vertex); };
    if (mark == Mark::Whole && !(may_be_cut && std::ranges::any_of(corners, is_cut))) {
      clipped_.add(corners, provoking);
    } else if (corner_count == 3) {
      Clipper::Polygon polygon = clipper.clip_triangle(all);
      start_at_deepest(std::span(polygon.vertices).first(polygon.size), group.vertices);
      for (u32 k = 2; k < polygon.size; ++k)
        clipped_.add(std::array{polygon.vertices[0], polygon.vertices[k - 1], polygon.vertices[k]}, provoking);
    } else if (std::array ends{all[0], all[1]}; corner_count == 2 && clipper.clip_line(ends)) {
      clipped_.add(ends, provoking);
    }
    if (clipped_.count >= Bin::kCapacity) drain();
  }
  drain();
}

void PrimitiveStage::widen(const Group& group) {
  SetUpWork work = work_for(group);
  stop_clipping(work);
  Widener widener(*group.run.command->plan, group.projection, group.vertices, widened_, [&] {
    auto& [vertices, triangles] = widened_;
    triangles.pad();
    block_with_vertices_ = nullptr;
    keep(group.run, set_up(group.run, work, vertices, triangles, 0, triangles.count).kept);
  });
  Primitives& given = group.primitives;
  for (u32 i = group.first; i < group.end; ++i) {
    const std::array corners = given.corners_of(i);
    widener.add(std::span(corners).first(given.corners_each), given.provoking()[i]);
  }
  widener.finish();
  clipper_outputs_ += group.end - group.first;
}

}  // namespace weft::graphics
