#include "graphics/plan.h"

#include "base/fail.h"

namespace weft::graphics {
namespace {

u32 sample_count(const Pass& pass, const Multisampling& multisampling) {
  const auto check = [&](const Attachment& attachment) {
    if (attachment.surface && attachment.surface.samples != multisampling.samples)
      fail_invalid("a draw has {} samples, but an attachment of its pass has {}", multisampling.samples,
                   attachment.surface.samples);
  };
  if (!stages::is_sample_count(multisampling.samples))
    fail_unsupported("a draw has {} samples, and must have 1, 2, 4 or 8", multisampling.samples);
  std::ranges::for_each(pass.colors, check);
  check(pass.depth);
  check(pass.stencil);
  return multisampling.samples;
}

Shape shape_of(u32 corners, const Rasterization& state) {
  if (corners == 1) return Shape::Point;
  if (corners == 3) return state.polygon_mode == PolygonMode::Fill ? Shape::Triangle : Shape::Widened;
  return state.line_mode == LineMode::Bresenham || state.stipple.is_enabled ? Shape::Widened : Shape::Line;
}

DepthFormat depth_format(const image::Surface& surface) {
  if (!surface || surface.format->encoding != image::Encoding::Unorm) return DepthFormat::Float32;
  return surface.format->bytes == 2 ? DepthFormat::Unorm16 : DepthFormat::Unorm24;
}

// Ops that can never apply are dropped, so that equal tests have equal modes.
StencilModes stencil_modes(const StencilFace& face, Compare depth_compare) {
  if ((face.write_mask & 0xff) == 0) return {face.compare};
  return {face.compare, face.compare == Compare::Always ? StencilOp::Keep : face.on_fail, face.on_pass,
          depth_compare == Compare::Always ? StencilOp::Keep : face.on_depth_fail};
}

TestModes test_modes(const Pass& pass, const DepthStencil& state, u32 samples) {
  TestModes modes{.samples = samples};
  if (pass.depth.surface) {
    if (state.tests_depth) modes.compare = state.compare;
    modes.writes_depth = state.tests_depth && state.writes_depth;
    modes.tests_bounds = state.tests_bounds;
    if (modes.uses_depth()) modes.format = depth_format(pass.depth.surface);
  }
  if (pass.stencil.surface && state.tests_stencil)
    modes.stencil = {stencil_modes(state.front, modes.compare), stencil_modes(state.back, modes.compare)};
  return modes;
}

BlendKey blend_key(const image::Format& format, u32 samples, const Blending& blending, const TargetBlend& target) {
  BlendKey key{&format, samples};
  for (u32 i = 0; i < 4; ++i)
    if (format.fields[i].bits != 0 && (target.write_mask >> i & 1) == 0) key.write_mask &= ~(1U << i);
  if (blending.uses_logic_op) {
    const bool is_normalised = format.encoding == image::Encoding::Unorm || format.encoding == image::Encoding::Snorm;
    if (is_normalised || format.is_integer()) key.logic_op = blending.logic_op;
  } else if (target.is_enabled && !format.is_integer()) {
    key.color = target.color;
    key.alpha = target.alpha;
  }
  return key;
}

}  // namespace

Plan::Plan(const Pass& pass, const Draw& draw)
    : linked(draw.pipeline->linked()),
      state(*draw.state),
      vertex_input(*draw.vertex_input),
      is_counted(draw.counters != nullptr),
      rasterises(!state.rasterization.discards &&
                 (state.multisampling.sample_mask & ((1ULL << state.multisampling.samples % 32) - 1)) != 0),
      vertex(&linked.vertex_kernel(vertex_input)) {
  plan_amplifiers();
  if (!rasterises) return;
  joins_lines = state.rasterization.stipple.is_enabled &&
                (linked.geometry ? linked.geometry->modes.corner_count == 2
                                 : state.assembly.topology == Topology::LineStrip ||
                                       state.assembly.topology == Topology::LineStripWithAdjacency);
  samples = sample_count(pass, state.multisampling);
  for (u32 sample = 0; sample < samples; ++sample)
    if ((state.multisampling.sample_mask >> sample & 1) != 0) coverable |= Stamp::bits_of_sample(sample);
  tests = test_modes(pass, state.depth_stencil, samples);
  // The step after 2^-24 is no wider than a float's own near 1.
  constexpr std::array kDepthUnits{1.0F / 0xffff, 0x1p-23F, 0.0F};
  depth_unit = kDepthUnits[static_cast<u32>(depth_format(pass.depth.surface))];
  shape = shape_of(linked.corners_of(state.assembly.topology), state.rasterization);
  set_up = &set_up_routine(shape, linked.engine);
  cover = &cover_routine({samples, shape == Shape::Triangle ? 3U : 4U}, linked.engine);
  plan_blending(pass);
  plan_fragments();
  if (linked.probe != nullptr && linked.probe->inspection.steps()) plan_steps();
}

bool Plan::serves(const Draw& draw) const {
  return &linked == &draw.pipeline->linked() && &state == draw.state && &vertex_input == draw.vertex_input &&
         is_counted == (draw.counters != nullptr);
}

void Plan::plan_amplifiers() {
  const Assembly& assembly = state.assembly;
  if (linked.tessellation.has_value() != (assembly.topology == Topology::Patches))
    fail_invalid("a draw must be of patches if, and only if, its pipeline has tessellation shaders");
  if (linked.tessellation && (assembly.patch_size == 0 || assembly.patch_size > stages::kMaxPatchSize))
    fail_invalid("a draw's patches have {} vertices, and must have 1 to {}", assembly.patch_size,
                 stages::kMaxPatchSize);
  if (!linked.geometry) return;
  const auto& [modes, kernel] = *linked.geometry;
  amplification = modes.invocations * std::max(modes.max_vertices, 1U);
  const u32 in_workgroup = kernel.lanes() / modes.invocations;
  segment_primitives = std::max(kBatchPrimitives / amplification / in_workgroup, 1U) * in_workgroup;
}

void Plan::plan_blending(const Pass& pass) {
  is_opaque = true;
  for (u32 i = 0; i < kMaxColorTargets; ++i) {
    const image::Surface& surface = pass.colors[i].surface;
    if (!surface) continue;
    const TargetBlend& target = state.blending.targets[i];
    const BlendKey key = blend_key(*surface.format, samples, state.blending, target);
    if ((linked.traits.color_targets >> i & 1) != 0 && target.write_mask != 0)
      blends[i] = &blend_routine(key, linked.engine);
    is_opaque &= blends[i] != nullptr && key.replaces();
  }
}

void Plan::plan_fragments() {
  const stages::FragmentTraits& traits = linked.traits;
  const stages::FragmentVariant variant = linked.variant_for(state);
  const bool changes_coverage =
      traits.changes_coverage || (variant.alpha_to_coverage && (traits.color_targets & 1) != 0);
  const bool gives_depth = traits.writes_depth && tests.uses_depth();
  const bool gives_stencil = traits.writes_stencil && tests.uses_stencil();
  // Such a shader could tell if tests had taken samples from it first.
  const bool sees_coverage = traits.has_side_effects || (traits.reads_coverage && samples > 1);
  const bool tests_late =
      !traits.asks_for_early_tests && (gives_depth || gives_stencil || sees_coverage ||
                                       (changes_coverage && (tests.writes_depth || tests.writes_stencil())));
  counts_late = tests_late || (changes_coverage && !traits.asks_for_early_tests);

  if (tests_late || sees_coverage || (counts_late && is_counted)) {
    shading = Shading::AtOnce;
  } else if (std::ranges::any_of(blends, [](const SharedRoutine* blend) { return blend != nullptr; })) {
    shading = Shading::Deferred;
  }
  is_opaque &= shading == Shading::Deferred && !changes_coverage;
  shades_each_sample = variant.shades_each_sample;

  // What fails such a comparison now will fail it later too, whatever this draw writes in between.
  const bool culls_early =
      !gives_depth && !sees_coverage && !tests.writes_stencil() && tests.compare != Compare::NotEqual;
  const TestModes none{.samples = samples};
  early_tests = !tests_late ? tests : culls_early ? TestModes{samples, tests.format, tests.compare} : none;
  if (early_tests != none)
    early_test = &test_routine(
        {early_tests, shading != Shading::Never || is_counted ? Passed::MoveDown : Passed::AreDropped}, linked.engine);
  if (shading == Shading::Never) return;
  fragment = &linked.fragment_kernel(variant);
  if (changes_coverage || (tests_late && tests != none))
    late_test = &test_routine({tests_late ? tests : none, Passed::AreMarked, changes_coverage,
                               tests_late && gives_depth, tests_late && gives_stencil},
                              linked.engine);
}

void load_launch(abi::Launch& launch, const Draw& draw, ir::Stage stage) {
  launch.bindings = draw.bindings[static_cast<u32>(stage)];
  std::copy_n(draw.push, draw.pipeline->linked().push_bytes[static_cast<u32>(stage)], launch.push.data());
}

abi::Launch launch_of(const Draw& draw, ir::Stage stage, std::byte* debug, const void* work) {
  abi::Launch launch{.debug = debug, .work = work};
  load_launch(launch, draw, stage);
  return launch;
}

}  // namespace weft::graphics
