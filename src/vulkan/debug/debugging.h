// What a device keeps for the checker and for a pixel's history.
#pragma once

#include <atomic>

#include "check/report.h"
#include "check/written_memory.h"
#include "vulkan/device/instance.h"

namespace weft::vulkan {

class Debugging {
 public:
  /// The settings must outlive it.
  explicit Debugging(const Settings& settings);
  /// Saves line coverage, since a program that has cleaned up may still end with no exit handlers.
  ~Debugging();

  /// Whether the program's names and labels may be shown, and so are worth keeping.
  bool shows_names() const;
  /// Null without the checker.
  check::WrittenMemory* written() const { return written_.get(); }
  /// Tells of those that are not suppressed.
  void publish(std::vector<check::Report> reports) const;

  // A frame ends when an image is presented. Both count from 1.
  std::string frame_title() const;
  std::string next_pass_title();
  void end_frame();

 private:
  const Settings& settings_;
  const std::unique_ptr<check::WrittenMemory> written_;
  std::atomic<u64> frame_ = 1, passes_ = 0;
};

}  // namespace weft::vulkan
