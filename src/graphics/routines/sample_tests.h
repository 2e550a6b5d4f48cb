// The depth bounds, stencil and depth tests, on one sample of a stamp.
#pragma once

#include "graphics/routines/code.h"

namespace weft::graphics {

/// For the samples of one triangle.
class SampleTests {
 public:
  /// `faces_back` is all ones or all zeros.
  SampleTests(const TestModes& modes, const HostStruct<TestWork>& work, const Int& faces_back);

  /// Tests the covered lanes, updates the tile, and gives those that pass. A shader may give its own `reference`.
  Bool apply(const UInt& stamp_offset, u32 sample, const Bool& is_covered, const Float& depth,
             const std::optional<UInt>& reference = {}) const;

 private:
  template <class Make>
  Int by_face(Make make) const;
  Bool is_within_bounds(const UInt& stored) const;
  UInt encode(const Float& depth) const;
  Bool compare_depths(const UInt& depth, const UInt& stored) const;

  const TestModes& modes_;
  const HostStruct<TestWork>& work_;
  const Int faces_back_;
  const HostStruct<TestWork::Face> face_;
};

}  // namespace weft::graphics
