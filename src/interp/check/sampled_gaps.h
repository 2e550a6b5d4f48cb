// Finds the lanes of a sampling instruction whose results depend on texels that nothing has written.
//
// It does not work out which texels a filter reads. It makes the same call twice more, on the image's marks and on an
// image that is marked all over, and sees where the two differ. So a tap that has no weight is no fault.
#pragma once

#include "check/findings.h"
#include "check/written_memory.h"

namespace weft::check {

class SampledGaps {
 public:
  struct Gap {
    u32 results = 0;                  ///< A bit for each that is affected.
    const std::byte* near = nullptr;  ///< Some unwritten byte of the image.
  };

  SampledGaps(const Findings& findings, WrittenMemory& written) : findings_(findings), written_(written) {}

  /// For each lane of a routine's call that is about to be made. Empty where no lane has an image with gaps.
  std::vector<Gap> find(const interp::Action& call);

 private:
  struct Twins {
    WrittenMemory::StandIns texels;
    abi::Sampler sampler;
    std::array<abi::ImageView, 2> views;  // of the marks, and of all written
    std::array<abi::Descriptor, 2> descriptors;
  };

  /// Null for an image with no gap.
  const Twins* twins_of(const abi::Descriptor& image, const abi::Descriptor& sampler);
  std::vector<u64> sample(const interp::Action& call, std::span<const Twins* const> twins, u32 which) const;

  const Findings& findings_;
  WrittenMemory& written_;
  std::map<std::pair<const abi::ImageView*, const abi::Sampler*>, std::unique_ptr<Twins>> twins_;
};

}  // namespace weft::check
