// Queries around draws. Those of dispatches are with the queue's tests, and that of transform feedback with the
// stages'.
#include "canvas.h"

namespace weft::test {
namespace {

class Queries : public Canvas {
 protected:
  VkQueryPool query_pool(VkQueryType type, u32 count, VkQueryPipelineStatisticFlags statistics = 0) {
    VkQueryPool pool = make(vkCreateQueryPool, vkDestroyQueryPool,
                            {STYPE(QUERY_POOL_CREATE_INFO), nullptr, 0, type, count, statistics});
    vkResetQueryPool(device, pool, 0, count);
    return pool;
  }

  std::vector<u64> results(VkQueryPool pool, u32 count, size_t width = 1) {
    std::vector<u64> values(count * width, 99);
    EXPECT_VK(vkGetQueryPoolResults(device, pool, 0, count, 8 * values.size(), values.data(), 8 * width,
                                    VK_QUERY_RESULT_64_BIT));
    return values;
  }
};

TEST_F(Queries, ThoseOfOnePassOverlapAndCountOnlyTheirOwnDraws) {
  VkQueryPool samples = query_pool(VK_QUERY_TYPE_OCCLUSION, 3), times = query_pool(VK_QUERY_TYPE_TIMESTAMP, 2);
  VkQueryPool generated = query_pool(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 1);
  Pen pen{.has_depth_stencil = true};
  pen.tests = {pen.tests.sType, nullptr, 0, true, true, VK_COMPARE_OP_LESS};
  drawn_by(pen, [&](VkCommandBuffer commands) {
    const auto counted = [&](u32 query, const Corners& corners) {
      vkCmdBeginQuery(commands, samples, query, VK_QUERY_CONTROL_PRECISE_BIT);
      draw(commands, corners);
      vkCmdEndQuery(commands, samples, query);
    };
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, times, 0);
    counted(2, rect(0, 0, 3, 4, 1, 0.25F));  // Counts in full, though a later draw hides it.
    vkCmdBeginQuery(commands, generated, 0, 0);
    draw(commands, rect(0, 0, 3, 4, 1, 0.125F));
    counted(0, rect(0, 0, 4, 4, 1, 0.375F));
    vkCmdEndQuery(commands, generated, 0);
    counted(1, rect(0, 0, 4, 4, 1, 0.75F));
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, times, 1);
  });
  EXPECT_EQ(results(samples, 3), (std::vector<u64>{4, 0, 12}));
  EXPECT_EQ(results(generated, 1), std::vector<u64>{4});
  const std::vector<u64> stamps = results(times, 2);
  EXPECT_GT(stamps[0], 99U);
  EXPECT_LE(stamps[0], stamps[1]);
}

TEST_F(Queries, StatisticsSpanPassesAndDispatches) {
  VkQueryPool pool = query_pool(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1, 0x7ff);
  const Program nothing =
      program("layout(local_size_x = 5) in; layout(binding = 0) buffer B { uint n; }; void main() { n = 1; }",
              {zeros(1).whole()});
  const Rendering rendering({image()});
  run([&](VkCommandBuffer commands) {
    vkCmdBeginQuery(commands, pool, 0, 0);
    for (u32 i = 0; i < 2; ++i) {
      rendering.begin(commands);
      vkCmdBindPipeline(commands, kDraws, pipeline(Pen()));
      draw(commands, rect(0, 0, 2, 4));
      vkCmdEndRendering(commands);
      nothing.dispatch(commands, 3);
    }
    vkCmdEndQuery(commands, pool, 0);
  });
  EXPECT_EQ(results(pool, 1, 11), (std::vector<u64>{12, 4, 12, 0, 0, 4, 4, 16, 0, 0, 30}));
}

TEST_F(Queries, WithMultiviewOneTakesASlotForEachView) {
  VkQueryPool pool = query_pool(VK_QUERY_TYPE_OCCLUSION, 2);
  Rendering rendering({image(kColorFormat, 3)});
  rendering.view_mask = 0b101;
  render(rendering, [&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, kDraws, pipeline({.view_mask = rendering.view_mask}));
    vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    draw(commands, rect(0, 0, 3, 1));
    vkCmdEndQuery(commands, pool, 0);
  });
  EXPECT_EQ(results(pool, 2), (std::vector<u64>{6, 0}));
}

TEST_F(Queries, PrimitivesAreGeneratedEvenWhereNoneIsRasterised) {
  VkQueryPool pool = query_pool(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 1);
  Pen pen{.geometry = R"(
    layout(triangles) in;
    layout(points, max_vertices = 4) out;
    layout(location = 0, stream = 1) out float unused;
    void main() { gl_PointSize = unused = 1; EmitStreamVertex(0); for (int i = 0; i < 3; ++i) EmitStreamVertex(1); })",
          .fragment = ""};
  pen.raster.rasterizerDiscardEnable = true;
  drawn_by(pen, [&](VkCommandBuffer commands) {
    DEVICE_FUNCTION(device, vkCmdBeginQueryIndexedEXT)(commands, pool, 0, 0, 1);
    draw(commands, rect(0, 0, 4, 4));
    DEVICE_FUNCTION(device, vkCmdEndQueryIndexedEXT)(commands, pool, 0, 1);
  });
  EXPECT_EQ(results(pool, 1), std::vector<u64>{6});
}

}  // namespace
}  // namespace weft::test
