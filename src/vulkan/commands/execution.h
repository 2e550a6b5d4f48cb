// What a queue's commands share as they run. The open pass is here, and in no command buffer, since secondary buffers
// and suspended passes cross those.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graphics/debug/inspector.h"
#include "runtime/cost.h"
#include "vulkan/queries/tally.h"

namespace weft::vulkan {

struct Device;
struct PassTimes;

class Execution {
 public:
  explicit Execution(runtime::Pool& threads) : pool(threads) {}

  /// The pass must last until it is ended. It has a name only where that may be shown.
  void begin_pass(Device& device, const graphics::Pass& pass, std::string_view name);
  void draw(graphics::Draw draw);
  void clear(const graphics::Clear& clear);
  // Outside a pass these have nothing to do.
  void finish_geometry();
  void flush();
  void end_pass();

  void begin_feedback(const graphics::FeedbackBuffers& buffers) { feedback_ = buffers; }
  /// Gives the buffers, with their offsets past all that has been captured.
  graphics::FeedbackBuffers end_feedback();

  /// Within a pass it takes effect at the next flush, and so costs none of its own.
  void mark(Tally::Mark mark);
  void count_dispatched(u64 invocations) { tally_.count_dispatched(invocations); }

  runtime::Pool& pool;
  bool is_skipping = false;         ///< Conditional rendering has turned off draws, dispatches and clears.
  std::vector<std::string> labels;  ///< The program's open regions, where they may be shown.

 private:
  void check_in_pass() const;
  void draw_by_name(graphics::Draw& draw);

  std::optional<graphics::Inspector> renderer_;  ///< From the first pass on.
  const graphics::Pass* pass_ = nullptr;
  std::optional<graphics::FeedbackBuffers> feedback_;
  Tally tally_;

  Device* naming_device_ = nullptr;  ///< Where the open pass and its draws have names.
  size_t pass_labels_ = 0;           ///< How many were open when it began.
  PassTimes* times_ = nullptr;       ///< Of the open pass, where they are logged.
  runtime::Clock::time_point start_;
  u64 draws_ = 0;
};

}  // namespace weft::vulkan
