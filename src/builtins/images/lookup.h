// All that a routine with a sampler is written from.
#pragma once

#include "builtins/images/image_call.h"
#include "builtins/images/routine.h"
#include "builtins/images/sampling_cube.h"

namespace weft::builtins {

struct Lookup {
  /// `args` are a routine's.
  Lookup(const RoutineClass& of, ir::Args args, const Bool& active);

  const abi::Sampler& modes() const { return routine.sampler; }
  /// In the image, or on the face.
  Floats place() const { return face ? face->place() : wrap_all<Float>(call.coordinates.first(call.axis_count())); }

  const RoutineClass& routine;
  ImageCall call;
  HostStruct<abi::Sampler> sampler;  ///< For its numbers.
  Bool is_active;                    ///< The other lanes are kept from asking for more work.
  std::optional<CubeFace> face;
};

}  // namespace weft::builtins
