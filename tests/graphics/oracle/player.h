#pragma once

#include "graphics/budget.h"
#include "graphics/pipeline.h"
#include "scene.h"

namespace weft::graphics::oracle {

/// Gives a scene to the renderer.
class Player {
 public:
  explicit Player(const Scene& scene, runtime::Engine engine = runtime::default_engine());

  Frame play(u32 threads = 1, const Budget& budget = {}) const;

 private:
  const Scene& scene_;
  std::deque<Pipeline> pipelines_;
};

/// Names the first attachment that is stored and whose bytes differ. Empty if there is none.
std::string difference(const Scene& scene, const Frame& a, const Frame& b);

}  // namespace weft::graphics::oracle
