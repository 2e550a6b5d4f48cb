// A renderer that can check draws, print from them, and tell a pixel's history.
//
// A draw whose pipeline has a probe runs to its end before the next starts, so all that is learnt meanwhile is its own.
// Any other goes straight to the renderer.
#pragma once

#include "check/report.h"
#include "graphics/debug/attachment_marks.h"
#include "graphics/pipeline.h"
#include "graphics/renderer.h"

namespace weft::graphics {

class DrawTrace;

class Inspector {
 public:
  /// What the caller knows of a pass. Any of it may be missing.
  struct PassContext {
    std::string title;  ///< Such as "pass 2 of frame 1".
    std::optional<runtime::Pixel> pixel;
    check::WrittenMemory* written = nullptr;
    std::vector<std::span<std::byte>> addressable;
  };
  struct DrawName {
    std::string title;  ///< Such as "draw 3".
    std::string pipeline;
  };

  explicit Inspector(runtime::Pool& pool) : renderer_(pool) {}

  // As Renderer's.
  void begin(const Pass& pass, PassContext context);
  void begin(const Pass& pass) { begin(pass, PassContext()); }
  void draw(const Draw& draw, const DrawName& name);
  void draw(const Draw& draw) { draw.pipeline->probe() == nullptr ? renderer_.draw(draw) : this->draw(draw, {}); }
  void clear(const Clear& clear);
  void finish_geometry() { renderer_.finish_geometry(); }
  void flush() { renderer_.flush(); }
  /// It writes the pixel's history to standard error.
  void end();

  /// Each place once, as it was first seen.
  std::vector<check::Report> take_reports() { return std::exchange(reports_, {}); }

 private:
  void run(const Draw& draw, DrawTrace& trace);
  void check_indices(const Draw& draw, DrawTrace& trace) const;
  void rehearse(const Draw& draw, const std::string& name);

  Renderer renderer_;
  Pass pass_;  // only where there are marks or a history
  PassContext context_;
  std::optional<AttachmentMarks> marks_;
  std::optional<PixelHistory> history_;
  std::vector<check::Report> reports_;
};

}  // namespace weft::graphics
