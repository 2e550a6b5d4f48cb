// Chooses the levels that a sample reads, and the probes that it takes in them.
#pragma once

#include "builtins/images/lookup.h"

namespace weft::builtins {

/// Evenly spaced samples along the longer side of a footprint, whose mean is an anisotropic filter's result.
struct Probes {
  Float count;
  Floats step;  ///< From one to the next, in the coordinates' units.

  Floats place(const Floats& centre, const Float& number) const;
  /// Of a probe after the first, in the mean of it and those before it.
  Float share(const Float& number) const { return select(number < count, 1 / (number + 1), 0); }
};

struct LevelChoice {
  Float lod;    ///< With its biases, before any clamp.
  Float level;  ///< Between two levels where they are blended.
  Bool is_linear;
  Bool is_magnified;  ///< Known without the logarithm, and so not in every case.
  std::optional<Probes> probes;

  Int number() const { return small_integer(floor(level)) & abi::kMaxImageLevels; }
  /// Of the level after that.
  Float share() const { return level - floor(level); }
};

/// From the op's LOD or gradients, or else from how the coordinates change across the quad, once for all four lanes.
LevelChoice choose_level(const Lookup& lookup);
/// Whether all lanes of a quad make one choice.
bool is_chosen_by_quad(const RoutineKind& kind);
/// That choice, with a lane for each quad. These are its first three pixels.
LevelChoice choose_level(const Lookup& first, const Lookup& right, const Lookup& below);

}  // namespace weft::builtins
