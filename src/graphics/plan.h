// Decides, from a draw's pipeline and state, which code runs and when its fragments are tested and shaded.
#pragma once

#include <atomic>

#include "graphics/draw.h"
#include "graphics/linked.h"
#include "graphics/pass.h"
#include "graphics/routines/routines.h"

namespace weft::graphics {

enum class Shading : u8 {
  Never,     ///< No shader would change anything.
  Deferred,  ///< Depth and stencil are settled first, so shading can wait to see what covers it.
  AtOnce,    ///< The tests depend on the shader, or something needs to see all that it does.
  Stepped,   ///< The draw is inspected: see debug/stepping.cpp.
};

/// About how many primitives one thread takes through the front end at a time.
inline constexpr u32 kBatchPrimitives = 512;

struct Plan {
  Plan(const Pass& pass, const Draw& draw);
  /// Whether it would be made the same for another draw of the pass.
  bool serves(const Draw& draw) const;

  const Pipeline::Linked& linked;
  const State& state;
  const VertexInput& vertex_input;
  const bool is_counted;

  u32 amplification = 1;                      ///< The most vertices that a geometry shader makes of one primitive.
  u32 segment_primitives = kBatchPrimitives;  ///< How many primitives fill a batch, once they have been amplified.

  bool rasterises = false;
  Shape shape = Shape::Triangle;
  bool joins_lines = false;  ///< Whether a stipple runs on from one line to the next.
  u32 samples = 1;
  u64 coverable = 0;     ///< As CoverWork's.
  float depth_unit = 0;  ///< As SetUpWork's.
  TestModes tests;
  TestModes early_tests;  ///< Those that come before shading.
  Shading shading = Shading::Never;
  bool is_opaque = false;  ///< What it covers is hidden in every colour attachment.
  bool shades_each_sample = false;
  bool counts_late = false;  ///< Whether samples are counted after shading.

  const Kernel* vertex = nullptr;
  const Kernel* fragment = nullptr;
  const SharedRoutine* set_up = nullptr;
  const SharedRoutine* cover = nullptr;
  const SharedRoutine* early_test = nullptr;
  const SharedRoutine* late_test = nullptr;
  std::array<const SharedRoutine*, kMaxColorTargets> blends{};

 private:
  void plan_amplifiers();
  void plan_blending(const Pass& pass);
  void plan_fragments();
  void plan_steps();
};

/// A draw or a clear that has yet to reach memory.
struct Command {
  const Plan* plan = nullptr;  ///< None for a clear.
  Draw draw;
  Clear clear;
};

/// Adds to one of a draw's counters, if it has any.
inline void count(const Draw& draw, u64 Counters::*counter, u64 amount) {
  if (draw.counters != nullptr) std::atomic_ref(draw.counters->*counter).fetch_add(amount, std::memory_order_relaxed);
}

/// Gives a launch the bindings and push constants of one stage of a draw.
void load_launch(abi::Launch& launch, const Draw& draw, ir::Stage stage);
abi::Launch launch_of(const Draw& draw, ir::Stage stage, std::byte* debug, const void* work);

}  // namespace weft::graphics
