#include "stages/stamp.h"

#include "lang/bit_sets.h"

namespace weft::stages {

void TileCentres::move_to(i32 tile_x, i32 tile_y) {
  const auto centre = [](u32 pixel) {
    return static_cast<float>(static_cast<i32>(pixel * kSubpixels + kSubpixels / 2));
  };
  for (u32 lane = 0; lane < kStampLanes; ++lane) {
    x[0][lane] = centre(tile_x + pixel_in_stamp(lane).x);
    y[0][lane] = centre(tile_y + pixel_in_stamp(lane).y);
  }
  const auto fill = [](std::span<Lanes> stamps, float step) {
    for (u32 i = 1; i < stamps.size(); ++i)
      for (u32 lane = 0; lane < kStampLanes; ++lane) stamps[i][lane] = stamps[i - 1][lane] + step;
  };
  fill(x, kStampWidth * kSubpixels);
  fill(y, kStampHeight * kSubpixels);
}

Pair<Float> pixel_centres(const ULong& centres, const UInt& offset) {
  constexpr u32 kRowBytes = kTileSize / kStampWidth * kStampBytes;
  const auto lanes_at = [&](size_t table, const UInt& bytes) {
    return read_at<Float>(centres + convert<u64>(bytes), lane_in_stamp() * sizeof(float) + table);
  };
  return {lanes_at(offsetof(TileCentres, x), offset & (kRowBytes - kStampBytes)),
          lanes_at(offsetof(TileCentres, y), offset / kRowBytes * kStampBytes)};
}

Coverage Coverage::load(const ULong& stamp, u32 samples, bool is_constant) {
  Coverage coverage(samples);
  for (u32 i = 0; i < word_count(samples); ++i) {
    const Int offset = offsetof(Stamp, coverage) + i * sizeof(u32);
    coverage.words_[i] = is_constant ? read_at<UInt>(stamp, offset) : load_at<UInt>(stamp, offset);
  }
  return coverage;
}

void Coverage::store(const ULong& stamp) const {
  ULong all = 0;
  for (u32 i = 0; i < words_.size(); ++i) all |= convert<u64>(words_[i]) << 32 * i;
  store_at(stamp, offsetof(Stamp, coverage), all);
}

void Coverage::add(u32 sample, const Bool& is_covered) {
  words_[sample / kSamplesInWord] |= lang::lanes_where(is_covered) << sample % kSamplesInWord * kStampLanes;
}

Bool Coverage::has(u32 sample) const {
  const Int word = bit_cast<i32>(words_[sample / kSamplesInWord]);
  return (word << (31 - sample % kSamplesInWord * kStampLanes - lane_in_stamp())) < 0;
}

UInt Coverage::sample_mask() const {
  if (samples_ == 1) return words_[0] >> lane_in_stamp() & 1;
  UInt mask = 0;
  // The product gathers one bit of each byte in its top four.
  for (u32 i = 0; i < words_.size(); ++i)
    mask |= (words_[i] >> lane_in_stamp() & kEachSample) * 0x10204080 >> 28 << kSamplesInWord * i;
  return mask;
}

Bool Coverage::is_each_word(const UInt& bits) const {
  const UInt used = bits & static_cast<u32>(Stamp::all_bits(samples_));
  return words_.front() == used && words_.back() == used;
}

Bool Coverage::is_empty() const { return is_each_word(0); }
Bool Coverage::is_whole() const { return is_each_word(~0U); }
Bool Coverage::splits_a_pixel() const { return !is_each_word((words_[0] & 0xff) * kEachSample); }

UInt Coverage::first_sample() const {
  const auto in_word = [&](u32 i) { return bit_cast<u32>(find_lsb(words_[i])) / kStampLanes + i * kSamplesInWord; };
  return select(words_[0] != 0, in_word(0), in_word(words_.size() - 1)) % samples_;
}

}  // namespace weft::stages
