// A graphics stage's inputs, outputs and execution modes, decoded from SPIR-V's decorations.
#pragma once

#include "ir/module.h"

namespace weft::ir {

/// These have SPIR-V's numbers.
enum class BuiltIn : u32 {
  Position = 0,
  PointSize = 1,
  ClipDistance = 3,
  CullDistance = 4,
  PrimitiveId = 7,
  InvocationId = 8,
  Layer = 9,
  ViewportIndex = 10,
  TessLevelOuter = 11,
  TessLevelInner = 12,
  TessCoord = 13,
  PatchVertices = 14,
  FragCoord = 15,
  PointCoord = 16,
  FrontFacing = 17,
  SampleId = 18,
  SamplePosition = 19,
  SampleMask = 20,
  FragDepth = 22,
  HelperInvocation = 23,
  VertexIndex = 42,
  InstanceIndex = 43,
  BaseVertex = 4424,
  BaseInstance = 4425,
  DrawIndex = 4426,
  DeviceIndex = 4438,
  ViewIndex = 4440,
  FragStencilRef = 5014,
  None = ~0U,
};

/// One word that passes between stages.
struct Slot {
  BuiltIn built_in = BuiltIn::None;
  u32 number = 0;  ///< Which scalar of the built-in, or else 4 * location + component.

  u32 location() const { return number / 4; }
  u32 component() const { return number % 4; }
  Slot next() const { return {built_in, number + 1}; }
  auto operator<=>(const Slot&) const = default;
};

enum class Interpolation : u8 { Perspective, Linear, Flat };
enum class InterpolationPoint : u8 { Centre, Centroid, Sample };

/// Where transform feedback puts a scalar.
struct Capture {
  u32 buffer = 0;
  u32 stride = 0;  ///< 0 where this variable does not give it.
  u32 offset = 0;
};

/// One scalar of an input or output variable. A 64-bit one takes `slot` and the next.
struct Port {
  VariableId variable;
  /// Whether the variable is an array with an element for each vertex. `path` then starts from such an element.
  bool is_per_vertex = false;
  std::vector<u32> path;  ///< The member or element at each step.
  Type type = Type::F32;
  bool is_signed = false;
  Slot slot;

  Interpolation interpolation = Interpolation::Perspective;
  InterpolationPoint point = InterpolationPoint::Centre;
  bool is_per_patch = false;
  u32 blend_source = 0;  ///< 1 for the second colour of dual-source blending.
  u32 stream = 0;
  std::optional<Capture> capture;
};

/// Every scalar of the Input or the Output variables of a specialised module, variable by variable.
std::vector<Port> ports_of(const Module& module, Storage storage);

/// The first literal of the execution mode with SPIR-V's `number`, or 0 where it has none.
inline std::optional<u32> find_mode(const Module& module, u32 number) {
  return find_decoration(module.preamble.execution_modes, number);
}

}  // namespace weft::ir
