#include "graphics/debug/inspector.h"

#include <fmt/core.h>

#include "graphics/debug/draw_trace.h"
#include "graphics/linked.h"

namespace weft::graphics {
namespace {

/// Whether anything that it does before the rasteriser could be seen if it were done twice. A rehearsal's prints are
/// dropped.
bool changes_memory_early(const Pipeline& pipeline) {
  for (const ir::Stage stage :
       {ir::Stage::Vertex, ir::Stage::TessControl, ir::Stage::TessEvaluation, ir::Stage::Geometry}) {
    const ir::Module* module = pipeline.interface(stage);
    if (module != nullptr && module->main().contains([&](const ir::Inst& inst) {
          return inst.op != ir::Op::Printf && stages::is_side_effect(*module, inst);
        }))
      return true;
  }
  return false;
}

}  // namespace

void Inspector::begin(const Pass& pass, PassContext context) {
  marks_.reset();
  history_.reset();
  context_ = std::move(context);
  renderer_.begin(pass);
  if (context_.written == nullptr && !context_.pixel) return;
  pass_ = pass;
  if (context_.written != nullptr) marks_.emplace(pass_, *context_.written);
  if (context_.pixel && PixelHistory::holds(pass.area, *context_.pixel))
    history_.emplace(pass_, *context_.pixel, context_.title);
}

void Inspector::run(const Draw& draw, DrawTrace& trace) {
  trace.addressable = context_.addressable;
  draw.pipeline->probe()->trace(trace, [&] {
    renderer_.draw(draw);
    renderer_.flush();
  });
}

void Inspector::draw(const Draw& draw, const DrawName& name) {
  const Probe* probe = draw.pipeline->probe();
  if (probe == nullptr) return renderer_.draw(draw);
  DrawTrace trace;
  trace.written = context_.written;
  trace.marks = marks_ ? &*marks_ : nullptr;
  check_indices(draw, trace);
  const FeedbackBuffers feedback = draw.feedback != nullptr ? *draw.feedback : FeedbackBuffers();
  try {
    run(draw, trace);
  } catch (...) {
    runtime::print_lines(trace.take_prints());
    throw;
  }
  runtime::print_lines(trace.take_prints());

  for (u32 i = 0; context_.written != nullptr && draw.feedback != nullptr && i < feedback.size(); ++i)
    context_.written->write(feedback[i].data + feedback[i].offset, (*draw.feedback)[i].offset - feedback[i].offset);
  for (auto& [stage, report] : trace.take_reports()) {
    report.shader = probe->name_of(draw.pipeline->interface(stage) != nullptr ? stage : ir::Stage::Vertex);
    report.pipeline = name.pipeline;
    if (!name.title.empty()) report.draw = fmt::format("{} of {}", name.title, context_.title);
    merge(reports_, report);
  }
  if (!history_) return;
  const std::string title =
      name.pipeline.empty() ? name.title : fmt::format("{}, pipeline \"{}\"", name.title, name.pipeline);
  history_->add_draw(title, *draw.state, trace.take_fragments());
  rehearse(draw, title);
}

void Inspector::check_indices(const Draw& draw, DrawTrace& trace) const {
  const IndexBuffer& indices = draw.indices;
  const u64 start = u64{draw.first} * indices.index_bytes;
  if (context_.written == nullptr || indices.index_bytes == 0 || start >= indices.size) return;
  const std::span marks = context_.written->marks_of(
      indices.data + start, std::min(u64{draw.count} * indices.index_bytes, indices.size - start));
  if (!check::WrittenMemory::has_gap(marks)) return;
  const u64 gap = start + (std::ranges::find(marks, std::byte{}) - marks.begin());
  const auto position = static_cast<i64>(gap / indices.index_bytes);
  trace.add(ir::Stage::Vertex, {{.kind = check::Kind::Unwritten,
                                 .message = fmt::format("index {} of the index buffer {}, and reaches a draw", position,
                                                        context_.written->explanation_of(indices.data + gap)),
                                 .index = position,
                                 .sites = {{.action = "read", .who = "input assembly"}},
                                 .count = 1,
                                 .place = "indices"}});
}

// A primitive that is culled or scissored makes no fragment, yet it is often the one that the user is looking for.
void Inspector::rehearse(const Draw& draw, const std::string& name) {
  const runtime::Pixel pixel = *context_.pixel;
  const std::span scissors(draw.scissors, draw.viewports.size());
  const bool may_have_lost_some =
      draw.state->rasterization.cull != Cull::None ||
      !std::ranges::all_of(scissors, [&](const Rect& scissor) { return PixelHistory::holds(scissor, pixel); });
  if (!may_have_lost_some || draw.state->rasterization.discards || changes_memory_early(*draw.pipeline)) return;

  State state = *draw.state;
  state.rasterization.cull = Cull::None;
  const std::vector<Rect> only_the_pixel(scissors.size(),
                                         {static_cast<i32>(pixel[0]), static_cast<i32>(pixel[1]), 1, 1});
  Draw again = draw;
  again.state = &state;
  again.scissors = only_the_pixel.data();
  again.counters = nullptr;
  again.feedback = nullptr;
  DrawTrace trace;
  trace.rehearsed = &draw;
  run(again, trace);
  history_->add_draw(name, *draw.state, trace.take_fragments());
}

void Inspector::clear(const Clear& clear) {
  renderer_.clear(clear);
  if (marks_) marks_->clear(clear);
  if (history_) history_->add_clear(clear);
}

void Inspector::end() {
  if (history_) {
    renderer_.flush();
    history_->add_result();
  }
  renderer_.end();
  if (marks_) marks_->end();
  if (history_) std::fputs(history_->finish().c_str(), stderr);
}

}  // namespace weft::graphics
