// A random stream of commands, beside a model of what it leaves in its images, its buffer and its queries.
#pragma once

#include "canvas.h"
#include "support/values.h"

namespace weft::test {

class Stream : private Painter {
 public:
  /// Takes this queue and the next. Streams must be made one at a time, but may then run side by side.
  Stream(const Gpu& gpu, u32 first_queue);

  /// Records and submits a few batches, which cross between the two queues, and checks all that they leave.
  void run_round(u64 seed);

 private:
  static constexpr u32 kImages = 3, kPixels = kCanvasSize * kCanvasSize, kWords = 4 * kPixels, kQueries = 8;
  using Pixels = std::array<u32, kPixels>;  ///< Each is four bytes of colour.

  /// What a pipeline does with the digit that it is pushed.
  enum class Ink : u8 { Replace, Xor, Nearer, Sampled, Count };
  struct OpenPass {
    u32 target = 0;
    VkRect2D area{};
    std::array<u32, kPixels> depth{};
    u64 samples_passed = 0;
  };

  VkPipeline make_pen(Ink ink);
  VkRect2D random_rect(const VkRect2D& within = kWholeCanvas);
  template <class Visit>
  static void for_each_pixel(const VkRect2D& rect, Visit visit);

  void add_draw(VkCommandBuffer commands, OpenPass& pass);
  void add_attachment_clear(VkCommandBuffer commands, OpenPass& pass);
  void add_pass_contents(VkCommandBuffer commands, OpenPass& pass);
  void add_pass(VkCommandBuffer commands);
  void add_image_transfer(VkCommandBuffer commands);
  void add_buffer_transfer(VkCommandBuffer commands);
  void add_dispatch(VkCommandBuffer commands);
  void add_commands(VkCommandBuffer commands, bool is_primary);
  void check();

  Random random_{0};
  std::array<VkQueue, 2> queues_{};
  VkSemaphore order_ = timeline();
  u64 batches_ = 0;

  std::array<GpuImage, kImages> images_;
  GpuImage depth_ = image(kDepthStencilFormat);
  GpuBuffer words_ = zeros(kWords), switches_ = buffer({0, 1});
  Program scramble_;
  VkDescriptorSetLayout sampled_layout_;
  VkPipelineLayout pen_layout_;
  std::array<VkDescriptorSet, kImages> sampled_{};
  std::array<VkPipeline, static_cast<u32>(Ink::Count)> pens_{};
  VkQueryPool queries_;

  std::array<Pixels, kImages> expected_images_{};
  std::array<u32, kWords> expected_words_{};
  std::vector<u64> expected_queries_;  ///< Of this round.
};

}  // namespace weft::test
