#include "vulkan/drawing/dynamic_state.h"

namespace weft::vulkan {

bool copy_state(VkDynamicState which, const graphics::State& source, graphics::State& target) {
#define COPY(field) target.field = source.field
#define COPY_FACES(field) COPY(depth_stencil.front.field), COPY(depth_stencil.back.field)
#define COPY_TARGETS(field) \
  for (u32 i = 0; i < graphics::kMaxColorTargets; ++i) COPY(blending.targets[i].field)
#define STATE(NAME, ...) \
  case VK_DYNAMIC_STATE_##NAME: __VA_ARGS__; return true;
  // clang-format off
  switch (which) {
    STATE(PRIMITIVE_TOPOLOGY,                 COPY(assembly.topology))
    STATE(PRIMITIVE_RESTART_ENABLE,           COPY(assembly.restarts))
    STATE(PROVOKING_VERTEX_MODE_EXT,          COPY(assembly.last_vertex_provokes))
    STATE(TESSELLATION_DOMAIN_ORIGIN_EXT,     COPY(assembly.domain_origin_is_lower_left))
    STATE(PATCH_CONTROL_POINTS_EXT,           COPY(assembly.patch_size))

    STATE(RASTERIZER_DISCARD_ENABLE,          COPY(rasterization.discards))
    STATE(DEPTH_CLAMP_ENABLE_EXT,             COPY(rasterization.clamps_depth))
    STATE(DEPTH_CLIP_ENABLE_EXT,              COPY(rasterization.clips_depth))
    STATE(DEPTH_CLIP_NEGATIVE_ONE_TO_ONE_EXT, COPY(rasterization.near_is_minus_one))
    STATE(CULL_MODE,                          COPY(rasterization.cull))
    STATE(FRONT_FACE,                         COPY(rasterization.front_face))
    STATE(POLYGON_MODE_EXT,                   COPY(rasterization.polygon_mode))
    STATE(LINE_RASTERIZATION_MODE_EXT,        COPY(rasterization.line_mode))
    STATE(RASTERIZATION_STREAM_EXT,           COPY(rasterization.stream))
    STATE(LINE_WIDTH,                         COPY(rasterization.line_width))
    STATE(LINE_STIPPLE_ENABLE_EXT,            COPY(rasterization.stipple.is_enabled))
    STATE(LINE_STIPPLE_EXT,                   COPY(rasterization.stipple.pattern), COPY(rasterization.stipple.factor))
    STATE(DEPTH_BIAS_ENABLE,                  COPY(rasterization.bias.is_enabled))
    STATE(DEPTH_BIAS,                         COPY(rasterization.bias.constant), COPY(rasterization.bias.clamp),
                                              COPY(rasterization.bias.slope))

    STATE(RASTERIZATION_SAMPLES_EXT,          COPY(multisampling.samples))
    STATE(SAMPLE_MASK_EXT,                    COPY(multisampling.sample_mask))
    STATE(ALPHA_TO_COVERAGE_ENABLE_EXT,       COPY(multisampling.alpha_to_coverage))
    STATE(ALPHA_TO_ONE_ENABLE_EXT,            COPY(multisampling.alpha_to_one))

    STATE(DEPTH_TEST_ENABLE,                  COPY(depth_stencil.tests_depth))
    STATE(DEPTH_WRITE_ENABLE,                 COPY(depth_stencil.writes_depth))
    STATE(DEPTH_COMPARE_OP,                   COPY(depth_stencil.compare))
    STATE(DEPTH_BOUNDS_TEST_ENABLE,           COPY(depth_stencil.tests_bounds))
    STATE(DEPTH_BOUNDS,                       COPY(depth_stencil.min_bound), COPY(depth_stencil.max_bound))
    STATE(STENCIL_TEST_ENABLE,                COPY(depth_stencil.tests_stencil))
    STATE(STENCIL_OP,                         COPY_FACES(on_fail), COPY_FACES(on_pass), COPY_FACES(on_depth_fail),
                                              COPY_FACES(compare))
    STATE(STENCIL_COMPARE_MASK,               COPY_FACES(compare_mask))
    STATE(STENCIL_WRITE_MASK,                 COPY_FACES(write_mask))
    STATE(STENCIL_REFERENCE,                  COPY_FACES(reference))

    STATE(LOGIC_OP_ENABLE_EXT,                COPY(blending.uses_logic_op))
    STATE(LOGIC_OP_EXT,                       COPY(blending.logic_op))
    STATE(BLEND_CONSTANTS,                    COPY(blending.constants))
    STATE(COLOR_BLEND_ENABLE_EXT,             COPY_TARGETS(is_enabled))
    STATE(COLOR_BLEND_EQUATION_EXT,           COPY_TARGETS(color); COPY_TARGETS(alpha))
    STATE(COLOR_WRITE_MASK_EXT,               COPY_TARGETS(write_mask))
    default: return false;
  }
    // clang-format on
#undef STATE
#undef COPY_TARGETS
#undef COPY_FACES
#undef COPY
}

bool is_part_of_state(VkDynamicState which) {
  graphics::State state;
  return copy_state(which, {}, state);
}

bool is_compiled_in(VkDynamicState which) {
  switch (which) {
    case VK_DYNAMIC_STATE_VERTEX_INPUT_EXT:
    case VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT:
    case VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT:
    case VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT:
    case VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT: return true;
    default: return false;
  }
}

}  // namespace weft::vulkan
