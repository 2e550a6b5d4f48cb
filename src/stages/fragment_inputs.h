// The values that a fragment shader starts from.
//
// An input is interpolated straight from the records of its triangle's three vertices, as v0 + b1 (v1 - v0) +
// b2 (v2 - v0). So a triangle needs no set-up for each input, and an input that is constant comes out exact.
#pragma once

#include "stages/fragment.h"
#include "stages/stamp.h"

namespace weft::stages {

class FragmentInputs {
 public:
  FragmentInputs(const FragmentVariant& variant, const VertexLayout& layout);

  /// As it is declared.
  ir::Value read(const ir::Port& port) const;
  ir::Value read_at_centroid(const ir::Port& port) const { return read(port, centroid()); }
  ir::Value read_at_sample(const ir::Port& port, const UInt& sample) const { return read(port, offset_of(sample)); }
  ir::Value read_at_offset(const ir::Port& port, const Pair<Float>& pixels) const;
  Pair<Int> pixel() const { return {convert<i32>(centre.x) >> kSubpixelBits, convert<i32>(centre.y) >> kSubpixelBits}; }

  const HostStruct<FragmentWork> work = launched_work<FragmentWork>();
  /// Which fragment of the work each lane is.
  const Int number = lang::emit<Int>(ir::Op::GlobalId);
  const HostStruct<Stamp> stamp;
  const Coverage stamp_coverage;
  const Pair<Float> centre;  ///< In subpixels.
  /// A bit for each sample. A helper invocation has none.
  const UInt coverage;

 private:
  /// From the pixel's centre, in subpixels; none for the centre itself.
  using Offset = std::optional<Pair<Float>>;

  UInt sample_id() const;
  Offset offset_of(const UInt& sample) const;
  Offset own_offset() const;
  Offset centroid() const;
  Pair<Float> step_to(const Offset& offset) const;
  std::optional<UInt> built_in(const ir::Slot& slot) const;
  UInt word_of(const UInt& vertex, ir::Slot slot) const;
  ir::Value read(const ir::Port& port, const Offset& offset) const;

  const FragmentVariant& variant_;
  const VertexLayout& layout_;
  const TriangleView triangle_;
  const Pair<Float> to_centre_;
};

}  // namespace weft::stages
