#include "vulkan/drawing/draw_state.h"

#include <cstring>

#include "base/fail.h"
#include "vulkan/pipelines/graphics_pipeline.h"

namespace weft::vulkan {
namespace {

/// Programs often set what is already set. Padding that differs costs only a needless copy.
template <class T>
const T* keep_if_new(std::span<const T>& kept, std::span<const T> items, Arena& arena) {
  if (kept.size() < items.size() ||
      (!items.empty() && std::memcmp(std::as_bytes(kept).data(), std::as_bytes(items).data(), items.size_bytes()) != 0))
    kept = arena.keep(items.data(), items.size());
  return kept.data();
}

}  // namespace

void DrawState::bind(const GraphicsPipeline* pipeline) {
  if (std::exchange(pipeline_, pipeline) != pipeline) changed_ = ~0U;
}

void DrawState::bind_vertex_buffer(u32 binding, std::span<const std::byte> bytes) {
  if (binding >= vertex_buffers_.size())
    fail_limit("binding {} is past the limit of {} vertex buffers", binding, vertex_buffers_.size());
  vertex_buffers_[binding] = {bytes.data(), static_cast<u32>(bytes.size())};
  changed_ |= kVertexBuffers;
}

const graphics::Draw& DrawState::next_draw(BindPoint& bound, Arena& arena) {
  if (!pipeline_) fail_invalid("no graphics pipeline is bound");
  last_.pipeline = &pipeline_->linked;
  if (changed_ != 0) update_fixed_function(arena);
  if ((changed_ & kPipeline) || bound.changed_sets != 0) update_bindings(bound, arena);
  if ((changed_ & kPipeline) || bound.has_push_changed)
    last_.push = keep_if_new(kept_.push, {bound.push.data(), pipeline_->linked.push_bytes()}, arena);
  changed_ = bound.changed_sets = 0;
  bound.has_push_changed = false;
  return last_;
}

void DrawState::update_fixed_function(Arena& arena) {
  const PipelineState& own = pipeline_->state;
  if (!own.has_dynamic_state) {
    last_.state = &own.fixed.state;
  } else if (changed_ & kState) {
    const graphics::State state = own.state(set_);
    last_.state = keep_if_new(kept_.state, {&state, 1}, arena);
  }
  if (changed_ & kViewports) {
    const std::span<const graphics::Viewport> viewports = own.viewports(set_);
    const graphics::Rect* scissors = (own.has_dynamic_scissors ? set_ : own.fixed).viewports.scissors.data();
    last_.viewports = {keep_if_new(kept_.viewports, viewports, arena), viewports.size()};
    last_.scissors = keep_if_new(kept_.scissors, {scissors, viewports.size()}, arena);
  }
  if (!own.has_dynamic_vertex_input) {
    last_.vertex_input = &own.fixed.vertex_input;
  } else if (changed_ & kVertexInput) {
    last_.vertex_input = keep_if_new(kept_.vertex_input, {&set_.vertex_input, 1}, arena);
  }
  if (changed_ & (kVertexBuffers | kVertexInput)) {
    const u32 count = (own.has_dynamic_vertex_input ? set_ : own.fixed).vertex_buffer_count;
    for (u32 i = 0; i < count; ++i) vertex_buffers_[i].stride = (own.has_dynamic_strides ? set_ : own.fixed).strides[i];
    last_.vertex_buffers = keep_if_new(kept_.vertex_buffers, {vertex_buffers_.data(), count}, arena);
  }
}

void DrawState::update_bindings(const BindPoint& bound, Arena& arena) {
  for (u32 stage = 0; stage < ir::kStageCount; ++stage) {
    const std::optional<Slots>& slots = pipeline_->slots[stage];
    const bool is_stale = (changed_ & kPipeline) || (slots && (slots->sets() & bound.changed_sets));
    if (!is_stale) continue;
    last_.bindings[stage] = slots && slots->sets() != 0 ? slots->bind(bound, arena) : nullptr;
    lacking_stages_ &= ~(1U << stage);
    if (slots && slots->lack_a_buffer(last_.bindings[stage])) lacking_stages_ |= 1U << stage;
  }
}

}  // namespace weft::vulkan
