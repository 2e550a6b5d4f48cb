#include "player.h"

#include <fmt/core.h>

#include <cstring>

#include "glsl/compile.h"
#include "graphics/renderer.h"
#include "runtime/threads/pool.h"
#include "shaders.h"
#include "spirv/reader.h"

namespace weft::graphics::oracle {
namespace {

Pass pass_of(const Scene& scene, Frame& frame) {
  Pass pass{.area = scene.area, .layers = scene.view_mask != 0 ? 1 : scene.layers, .view_mask = scene.view_mask};
  for (u32 i = 0; i < kTargetCount; ++i) {
    const Target& target = scene.targets[i];
    Attachment& attachment = i == kDepth ? pass.depth : i == kStencil ? pass.stencil : pass.colors[i];
    if (target.format)
      attachment = {frame.targets[i].surface(),
                    target.load,
                    target.is_stored,
                    false,
                    target.clear_value,
                    frame.resolved[i].surface(),
                    target.resolve.value_or(Resolve::Average)};
  }
  return pass;
}

/// What a draw points to, beyond the scene.
struct Bound {
  VertexBuffers buffers;
  PushConstants push{};
};

}  // namespace

Player::Player(const Scene& scene, runtime::Engine engine) : scene_(scene) {
  for (const Material& material : scene.materials) {
    std::vector<Shader> shaders;
    for (const auto& [stage, source] : sources_of(scene, material))
      shaders.push_back({spirv::read(glsl::compile(source, {.path = "scene", .stage = stage})), {.verify = true}});
    pipelines_.emplace_back(std::move(shaders), engine);
  }
}

Frame Player::play(u32 threads, const Budget& budget) const {
  Frame frame(scene_);
  Counters counters;
  std::deque<Bound> kept;
  runtime::Pool pool(threads);
  Renderer renderer(pool, budget);
  renderer.begin(pass_of(scene_, frame));
  for (const auto& step : scene_.steps) {
    if (std::holds_alternative<Flush>(step)) renderer.flush();
    if (const auto* clear = std::get_if<Clear>(&step)) renderer.clear(*clear);
    const auto* mesh = std::get_if<Mesh>(&step);
    if (!mesh) continue;
    const Material& material = scene_.materials[mesh->material];
    Bound& bound = kept.emplace_back();
    for (u32 i = 0; i < kInputCount; ++i)
      bound.buffers[i] = {mesh->buffers[i].data(), static_cast<u32>(mesh->buffers[i].size()), mesh->strides[i]};
    std::memcpy(bound.push.data(), &mesh->tint, sizeof mesh->tint);
    Draw draw = mesh->draw;
    draw.pipeline = &pipelines_[mesh->material];
    draw.state = &material.state;
    draw.viewports = std::span(material.viewports.viewports).first(material.viewports.count);
    draw.scissors = material.viewports.scissors.data();
    draw.vertex_input = &material.vertex_input;
    draw.vertex_buffers = bound.buffers.data();
    draw.push = bound.push.data();
    draw.counters = mesh->is_counted ? &counters : nullptr;
    draw.indices.data = mesh->indices.data();
    draw.indices.size = mesh->indices.size();
    renderer.draw(draw);
  }
  renderer.end();
  frame.samples_passed = counters.samples_passed;
  return frame;
}

std::string difference(const Scene& scene, const Frame& a, const Frame& b) {
  for (u32 i = 0; i < kTargetCount; ++i) {
    if (scene.targets[i].is_stored && a.targets[i].bytes != b.targets[i].bytes) return fmt::format("target {}", i);
    if (a.resolved[i].bytes != b.resolved[i].bytes) return fmt::format("resolved target {}", i);
  }
  return a.samples_passed == b.samples_passed ? "" : "the count of samples";
}

}  // namespace weft::graphics::oracle
