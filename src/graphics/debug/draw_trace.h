// All that is learnt while one draw runs. Any thread may add to it, and what it gives does not depend on which did.
#pragma once

#include <mutex>

#include "check/written_memory.h"
#include "graphics/debug/invocations.h"
#include "graphics/debug/pixel_history.h"
#include "graphics/draw.h"

namespace weft::graphics {

class AttachmentMarks;

class DrawTrace {
 public:
  struct Print {
    Invocation invocation;
    std::string text;
  };

  void add(ir::Stage stage, std::vector<check::Report> reports);
  void add(std::vector<Print> prints);
  void add(std::vector<Fragment> fragments);

  /// By stage and in the order of the source. Each names the first vertex or pixel that showed it.
  std::vector<std::pair<ir::Stage, check::Report>> take_reports();
  /// By stage and by invocation.
  std::vector<std::string> take_prints();
  /// Layer by layer.
  std::vector<Fragment> take_fragments();

  std::span<const std::span<std::byte>> addressable;
  check::WrittenMemory* written = nullptr;
  const AttachmentMarks* marks = nullptr;
  /// Where this is set, the draw is that one again with nothing culled, to find what was. It then changes nothing.
  const Draw* rehearsed = nullptr;

 private:
  std::mutex mutex_;
  std::vector<std::pair<ir::Stage, check::Report>> reports_;
  std::vector<Print> prints_;
  size_t printed_bytes_ = 0;
  std::vector<Fragment> fragments_;
};

}  // namespace weft::graphics
