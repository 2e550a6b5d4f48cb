#pragma once

#include <random>
#include <span>

#include "scene.h"

namespace weft::graphics::oracle {

/// The same numbers with every standard library, which its distributions do not give.
class Dice {
 public:
  explicit Dice(u32 seed) : engine_(seed) {}

  u32 below(size_t count) { return static_cast<u32>(engine_() % count); }
  u32 between(u32 least, u32 most) { return least + below(most - least + 1); }
  bool one_in(u32 count) { return below(count) == 0; }
  float real(float least, float most) {
    return least + (most - least) * (static_cast<float>(below(1 << 24)) * 0x1p-24F);
  }
  template <class Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(below(static_cast<u32>(last) + 1));
  }
  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

 private:
  std::mt19937 engine_;
};

/// Each seed has a few unusual features, so that a failing one points at its cause.
Scene random_scene(u32 seed);
Mesh random_mesh(Dice& dice, const Scene& scene, u32 material);

/// Lays out the values as the material's vertex input says.
void store(Mesh& mesh, const Material& material, Input input, std::span<const Float4> values, u32 padding = 0);

/// For a failing test to print.
std::string describe(const Scene& scene);

}  // namespace weft::graphics::oracle
