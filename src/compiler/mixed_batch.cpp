// Cuts the batch into runs of vectors, and serves each in the quickest way that its descriptors allow:
//
//   one pair, as a triangle's pixels mostly have       the usual batch routine
//   several, of one class                              a routine that gathers each lane's own sizes and addresses
//   several classes, or several pairs within a quad    the usual routine, for one vector and one pair at a time
#include "compiler/mixed_batch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "compiler/routine_class_key.h"
#include "ir/abi.h"

namespace weft::compiler {
namespace {

using abi::Batch;
using builtins::kImageDescriptor, builtins::kSamplerDescriptor;

constexpr u32 kLanes = Batch::kLanesAtOnce, kRowWords = Batch::kRowBytes / sizeof(u32);
/// Where a mixed twin is told which of its arguments are keys.
constexpr u32 kKeyBits = builtins::kBatchCount + 1;

class MixedBatch {
 public:
  MixedBatch(const builtins::RoutineKind& kind, const std::byte* block, u32 lanes, Dispatch shared, Dispatch by_lane)
      : kind_(kind), layout_{lanes, builtins::kLaneSamplers + 1}, shared_(shared), by_lane_(by_lane) {
    std::memcpy(block_.data(), block, layout_.argument(kKeyBits + 1));
    rows_ = reinterpret_cast<u32*>(get<uintptr_t>(builtins::kBatchRows));
    count_ = get<u32>(builtins::kBatchCount);
    images_ = row_of(kImageDescriptor);
    samplers_ = row_of(kSamplerDescriptor);
  }

  void serve() {
    u32 start = 0;
    Way way = way_of(0);
    for (u32 next = kLanes; next < count_; next += kLanes) {
      const Way own = way_of(next);
      if (own == way && (way == Way::ByLane ? class_of(next) == class_of(start) : have_one_pair(next, start))) continue;
      serve_run(std::exchange(way, own), start, next);
      start = next;
    }
    serve_run(way, start, count_);
  }

 private:
  using Descriptor = const abi::Descriptor*;
  enum class Way : u8 { Shared, ByLane, InTurns };

  template <class T>
  T get(u32 argument) const {
    T value;
    std::memcpy(&value, &block_[layout_.argument(argument)], sizeof(T));
    return value;
  }
  void set(u32 argument, const void* address) {
    std::memcpy(&block_[layout_.argument(argument)], &address, sizeof address);
  }

  /// At most one of the two descriptors is no key.
  const Descriptor* row_of(u32 argument) {
    const auto address = get<uintptr_t>(argument);
    if ((get<u32>(kKeyBits) >> argument & 1) != 0) return reinterpret_cast<const Descriptor*>(address);
    std::fill_n(repeated_.begin(), count_, reinterpret_cast<Descriptor>(address));
    return repeated_.data();
  }

  bool have_one_pair(size_t lane, size_t other) const {
    return images_[lane] == images_[other] && samplers_[lane] == samplers_[other];
  }
  bool have_one_pair_from(size_t first, size_t count) const {
    const auto is_even = [&](const Descriptor* row) {
      return std::equal(row + first + 1, row + first + count, row + first);
    };
    return is_even(images_) && (samplers_ == images_ || is_even(samplers_));
  }
  std::pair<ClassKey, bool> class_of(size_t lane) const {
    const abi::ImageView& view = *images_[lane]->image;
    return {key_of(view.texel.texel_class, *samplers_[lane]->sampler), view.levels > 1};
  }

  Way way_of(u32 first) const {
    constexpr u32 kQuad = 4;
    if (have_one_pair_from(first, kLanes)) return Way::Shared;
    if (kind_.uses_quads() && !(have_one_pair_from(first, kQuad) && have_one_pair_from(first + kQuad, kQuad)))
      return Way::InTurns;
    const auto wanted = class_of(first);
    for (u32 lane = first + 1; lane < first + kLanes; ++lane)
      if (class_of(lane) != wanted) return Way::InTurns;
    return Way::ByLane;
  }

  void serve_run(Way way, u32 start, u32 end) {
    if (way == Way::Shared) return call(shared_, start, start, end);
    if (way == Way::ByLane) return call(by_lane_, start, start, end);
    for (u32 first = start; first < end; first += kLanes) serve_in_turns(first);
  }

  void serve_in_turns(u32 first) {
    const auto result_count = static_cast<size_t>(std::popcount(kind_.results));
    const auto results = [&](size_t i) { return rows_ + (kind_.operand_count + i) * kRowWords + first; };
    std::array<std::array<u32, kLanes>, 4> kept{};
    for (u32 left = (1 << kLanes) - 1; left != 0;) {
      const u32 leader = first + std::countr_zero(left);
      call(shared_, leader, first, first + kLanes);
      for (u32 lane = 0; lane < kLanes; ++lane) {
        if (!have_one_pair(first + lane, leader)) continue;
        left &= ~(1U << lane);
        for (size_t i = 0; i < result_count; ++i) kept[i][lane] = results(i)[lane];
      }
    }
    for (size_t i = 0; i < result_count; ++i) std::ranges::copy(kept[i], results(i));
  }

  /// The descriptors of `leader` choose the routine.
  void call(Dispatch dispatch, u32 leader, u32 start, u32 end) {
    const u32 count = end - start;
    std::memcpy(&block_[layout_.argument(builtins::kBatchCount)], &count, sizeof count);
    set(kImageDescriptor, images_[leader]);
    set(kSamplerDescriptor, samplers_[leader]);
    set(builtins::kBatchRows, rows_ + start);
    set(builtins::kLaneImages, images_ + start);
    set(builtins::kLaneSamplers, samplers_ + start);
    dispatch(block_.data());
  }

  const builtins::RoutineKind& kind_;
  const abi::CallBlock layout_;
  const Dispatch shared_, by_lane_;
  alignas(64) std::array<std::byte, abi::CallBlock{kLanes, builtins::kLaneSamplers + 1}.result(0)> block_;
  u32* rows_;
  u32 count_;
  const Descriptor *images_, *samplers_;  // each lane's
  std::array<Descriptor, Batch::kMostLanes> repeated_;
};

}  // namespace

void serve_mixed_batch(const builtins::RoutineKind& kind, const std::byte* block, u32 lanes, Dispatch shared,
                       Dispatch by_lane) {
  MixedBatch(kind, block, lanes, shared, by_lane).serve();
}

}  // namespace weft::compiler
