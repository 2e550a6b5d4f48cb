#include "drawing.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "glsl/compile.h"
#include "graphics/pipeline.h"
#include "graphics/renderer.h"
#include "runtime/threads/pool.h"
#include "spirv/reader.h"

namespace weft::test {
namespace {

constexpr const char* kStagePreamble = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_shader_16bit_storage : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
#line 1
)";

Drawn draw_once(const Drawing& drawing, const graphics::Pipeline& pipeline, u32 threads) {
  const u32 extent = drawing.extent;
  Drawn drawn{.pixels = std::vector<u32>(size_t{extent} * extent * drawing.layers), .storage = std::vector<u32>(4)};
  graphics::Pass pass{.area = {0, 0, extent, extent}, .layers = drawing.layers};
  pass.colors[0].surface = {.data = reinterpret_cast<std::byte*>(drawn.pixels.data()),
                            .format = image::find_format("r32_uint"),
                            .width = extent,
                            .height = extent,
                            .layers = drawing.layers,
                            .row_pitch = extent * sizeof(u32),
                            .layer_pitch = sizeof(u32) * extent * extent};
  graphics::State state{.assembly = drawing.assembly};
  state.rasterization.discards = !drawing.shaders.contains(ir::Stage::Fragment);
  state.rasterization.stream = drawing.rasterised_stream;
  const float size = extent;
  const graphics::Viewport viewports[] = {{0, 0, size, size}, {0, size / 2, size, size / 2}};
  const graphics::Rect scissors[] = {pass.area, pass.area};

  graphics::FeedbackBuffers feedback;
  for (u32 i = 0; i < feedback.size(); ++i) {
    drawn.buffers[i].assign(drawing.buffer_words[i], kUntouchedWord);
    feedback[i] = {reinterpret_cast<std::byte*>(drawn.buffers[i].data()), drawn.buffers[i].size() * sizeof(u32)};
  }
  const abi::Descriptor storage{reinterpret_cast<std::byte*>(drawn.storage.data()), 4 * sizeof(u32)};
  const std::vector<abi::Binding> bindings(64, {&storage, 1});
  const graphics::VertexInput vertex_input;
  graphics::Draw draw{.pipeline = &pipeline,
                      .state = &state,
                      .vertex_input = &vertex_input,
                      .viewports = viewports,
                      .scissors = scissors,
                      .counters = &drawn.counters,
                      .feedback = &feedback,
                      .count = drawing.vertices,
                      .instance_count = drawing.instances};
  draw.bindings.fill(bindings.data());

  runtime::Pool pool(threads);
  graphics::Renderer renderer(pool);
  renderer.begin(pass);
  renderer.draw(draw);
  renderer.end();
  for (u32 i = 0; i < feedback.size(); ++i) {
    std::vector<u32>& words = drawn.buffers[i];
    const size_t written = feedback[i].offset / sizeof(u32);
    EXPECT_EQ(std::count(words.begin() + written, words.end(), kUntouchedWord), words.size() - written);
    words.resize(written);
  }
  return drawn;
}

void expect_same(const Drawn& a, const Drawn& b) {
  EXPECT_EQ(a.buffers, b.buffers);
  EXPECT_EQ(a.pixels, b.pixels);
  EXPECT_EQ(a.storage, b.storage);
  EXPECT_EQ(std::memcmp(&a.counters, &b.counters, sizeof a.counters), 0);
}

}  // namespace

Drawn Drawing::draw() const {
  std::vector<graphics::Shader> modules;
  modules.reserve(shaders.size());
  for (const auto& [stage, source] : shaders)
    modules.push_back({spirv::read(glsl::compile(kStagePreamble + source, {.stage = stage})), {.verify = true}});
  const graphics::Pipeline pipeline(modules, runtime::Engine::Jit);
  Drawn drawn = draw_once(*this, pipeline, 1);
  expect_same(draw_once(*this, pipeline, 3), drawn);
  if (interprets) expect_same(draw_once(*this, graphics::Pipeline(modules, runtime::Engine::Interpreter), 2), drawn);
  return drawn;
}

}  // namespace weft::test
