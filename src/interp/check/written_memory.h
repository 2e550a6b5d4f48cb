// Which bytes of a device's buffers and images hold something that was written.
//
// Each allocation has a shadow of the same size, with a mark for each byte. So a copy's marks move as its bytes do, and
// an image's marks are themselves an image that can be sampled.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <shared_mutex>
#include <span>
#include <vector>

#include "image/image.h"

namespace weft::check {

/// Safe to share between threads, as far as the memory itself is. Memory that it does not track counts as written.
class WrittenMemory {
 public:
  /// An unwritten byte's mark is zero. These bits are a finite number that is not zero, in any format.
  static constexpr std::byte kWritten{0x3c};
  static constexpr const char* kResolvedFromGaps = "was resolved from samples that nothing had written";

  /// Bytes that are all tracked, or all not.
  struct Region {
    uintptr_t start = 0, end = 0;
    std::byte* marks = nullptr;

    bool holds(const std::byte* at) const { return reinterpret_cast<uintptr_t>(at) - start < end - start; }
    /// Empty where they are not tracked.
    std::span<std::byte> marks_of(const std::byte* at, u64 bytes) const;
  };

  /// Starts with none of it written.
  void track(std::span<const std::byte> allocation);
  /// From now on all of an allocation counts as written, since the host can write it unseen.
  void trust(const std::byte* allocation);
  void release(const std::byte* allocation);

  Region region_of(const std::byte* at) const;
  std::span<std::byte> marks_of(const std::byte* at, u64 bytes) const { return region_of(at).marks_of(at, bytes); }
  static bool has_gap(std::span<const std::byte> marks);

  void write(const std::byte* at, u64 bytes) const;
  void forget(const std::byte* at, u64 bytes);
  /// Returns whether it copied a gap.
  bool copy(const std::byte* to, const std::byte* from, u64 bytes);
  /// The same for one sample of a resolve. Those after the first only add their gaps.
  bool merge(const std::byte* to, const std::byte* from, u64 bytes, bool is_first);

  /// Says how the gaps in these bytes came about, in words that follow a subject. `why` must be a literal.
  void explain(const std::byte* at, u64 bytes, const char* why);
  const char* explanation_of(const std::byte* at) const;

  /// Texels to sample in place of those of a view with gaps.
  struct StandIns {
    const std::byte* marks = nullptr;  ///< Null where it has no gap.
    std::shared_ptr<const std::vector<std::byte>> all_written;
    const std::byte* first_gap = nullptr;
  };
  StandIns stand_ins_for(const abi::ImageView& view);

 private:
  struct Explanation {
    const std::byte* at;
    u64 bytes;
    const char* why;
  };
  struct Allocation {
    u64 size = 0;
    std::unique_ptr<void, decltype(&std::free)> marks{nullptr, std::free};
    bool is_trusted = false;
    std::vector<Explanation> explanations;  // the latest last
  };
  /// What was last seen of a view. While nothing is forgotten, a view that had no gap has none.
  struct Survey {
    u64 forgettings = 0;
    const std::byte* first_gap = nullptr;
  };
  using ViewKey = std::array<u64, 7>;

  const Allocation* allocation_of(const std::byte* at) const;

  mutable std::shared_mutex mutex_;
  std::map<uintptr_t, Allocation> allocations_;
  std::atomic<u64> forgettings_ = 1;
  std::map<ViewKey, Survey> surveys_;
  std::shared_ptr<const std::vector<std::byte>> all_written_;
};

}  // namespace weft::check
