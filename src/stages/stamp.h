// A stamp and its triangle, as generated code sees them. Fragment kernels and the fixed-function routines share this,
// so that they agree on every depth to the bit.
#pragma once

#include "stages/kernel_writer.h"
#include "stages/work.h"

namespace weft::stages {

inline Int lane_in_stamp() { return lang::emit<Int>(ir::Op::LocalIndex) & (kStampLanes - 1); }

/// Where a lane's pixel lies in its stamp.
template <class V>
constexpr Pair<V> pixel_in_stamp(const V& lane) {
  return {(lane & 1) + (lane >> 2) * 2, lane >> 1 & 1};
}

/// The centres of a stamp's pixels, in subpixels. It takes the address of a TileCentres, and a Stamp::offset.
Pair<Float> pixel_centres(const ULong& centres, const UInt& offset);

/// Stamp::coverage, in only the words that a draw's samples use.
class Coverage {
 public:
  static constexpr u32 kSamplesInWord = sizeof(u32);
  static constexpr u32 kEachSample = static_cast<u32>(Stamp::kEachSample);
  static constexpr u32 word_count(u32 samples) { return (samples + kSamplesInWord - 1) / kSamplesInWord; }

  /// It starts empty.
  explicit Coverage(u32 samples) : samples_(samples), words_(word_count(samples), UInt(0)) {}
  /// These two take the address of a Stamp. One that `is_constant` does not change while the kernel runs.
  static Coverage load(const ULong& stamp, u32 samples, bool is_constant = false);
  void store(const ULong& stamp) const;

  void add(u32 sample, const Bool& is_covered);

  /// These two are for each lane's own pixel.
  Bool has(u32 sample) const;
  UInt sample_mask() const;

  Bool is_empty() const;
  Bool is_whole() const;
  /// Whether some pixel has only some of its samples.
  Bool splits_a_pixel() const;
  UInt first_sample() const;

 private:
  /// Whether each word is `bits`, in the samples that there are.
  Bool is_each_word(const UInt& bits) const;

  u32 samples_;
  UInts words_;
};

class TriangleView {
 public:
  TriangleView(const ULong& block, const UInt& offset)
      : fields(HostStruct<Triangle>::at(block + convert<u64>(offset))) {}

  Bool faces_back() const { return (fields(fields->provoking) & Triangle::kFacesBack) != 0; }

  /// From the origin to a pixel's centre, in subpixels. Floats hold it exactly.
  Pair<Float> step_to(const Pair<Float>& centre) const {
    return {centre.x - fields(fields->origin.x), centre.y - fields(fields->origin.y)};
  }
  Float depth_at(const Pair<Float>& step) const { return evaluate(fields->depth, step); }
  Float reciprocal_w_at(const Pair<Float>& step) const { return evaluate(fields->reciprocal_w, step); }
  /// The barycentric weight over w of the second (0) or third (1) vertex.
  Float weight_at(u32 i, const Pair<Float>& step) const {
    return fma(fields(fields->weight_slopes[i][0]), step.x, fields(fields->weight_slopes[i][1]) * step.y);
  }

  const HostStruct<Triangle> fields;

 private:
  Float evaluate(const Plane& plane, const Pair<Float>& step) const {
    return fma(fields(plane.along_x), step.x, fma(fields(plane.along_y), step.y, fields(plane.origin)));
  }
};

/// `step`, moved from a pixel's centre to one of its samples.
inline Pair<Float> at_sample(const Pair<Float>& step, u32 sample, u32 samples) {
  if (samples == 1) return step;
  const auto [x, y] = sample_offset(sample, samples);
  return {step.x + x, step.y + y};
}

}  // namespace weft::stages
