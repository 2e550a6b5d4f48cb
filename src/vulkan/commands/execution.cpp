#include "vulkan/commands/execution.h"

#include <algorithm>
#include <bit>

#include "base/fail.h"
#include "runtime/usage.h"
#include "vulkan/device/device.h"
#include "vulkan/log.h"
#include "vulkan/pipelines/profile.h"

namespace weft::vulkan {

void Execution::begin_pass(Device& device, const graphics::Pass& pass, std::string_view name) {
  end_pass();
  graphics::Inspector::PassContext context;
  naming_device_ = name.empty() ? nullptr : &device;
  draws_ = 0;
  if (naming_device_) {
    const std::string labelled = labels.empty() ? std::string(name) : fmt::format("{}: {}", labels.back(), name);
    context = {fmt::format("{} ({})", device.debugging.next_pass_title(), labelled), device.settings.inspection.pixel,
               device.debugging.written()};
    if (device.settings.checks()) context.addressable = device.addressable.ranges();
    pass_labels_ = labels.size();
    if (logs(LogLevel::Times)) times_ = &times_of_pass(labelled);
    start_ = runtime::Clock::now();
  }
  runtime::note_usage(runtime::Usage::Ran);
  if (!renderer_) renderer_.emplace(pool);
  renderer_->begin(pass, std::move(context));
  pass_ = &pass;
}

void Execution::draw(graphics::Draw draw) {
  check_in_pass();
  ++draws_;
  if (draw.count == 0 || draw.instance_count == 0) return;
  draw.counters = tally_.counters();
  draw.feedback = feedback_ ? &*feedback_ : nullptr;
  naming_device_ ? draw_by_name(draw) : renderer_->draw(draw);
}

void Execution::draw_by_name(graphics::Draw& draw) {
  graphics::Inspector::DrawName name{.pipeline = naming_device_->private_data.name_of(draw.pipeline)};
  if (times_)
    draw.times = &times_->add_draw_of(name.pipeline.empty() ? draw.pipeline->shader_names : '"' + name.pipeline + '"');
  if (draw.pipeline->probe())
    name.title = fmt::format("draw {}{}", draws_, labels.size() > pass_labels_ ? " (" + labels.back() + ")" : "");
  renderer_->draw(draw, name);
}

void Execution::clear(const graphics::Clear& clear) {
  using Aspect = image::Format::Aspect;
  check_in_pass();
  const graphics::Attachment& target = clear.aspect == Aspect::Color   ? pass_->colors.at(clear.color)
                                       : clear.aspect == Aspect::Depth ? pass_->depth
                                                                       : pass_->stencil;
  if (target.surface) renderer_->clear(clear);
}

void Execution::finish_geometry() {
  if (pass_) renderer_->finish_geometry();
}

void Execution::flush() {
  if (!pass_) return;
  renderer_->flush();
  tally_.settle();
}

void Execution::end_pass() {
  if (!std::exchange(pass_, nullptr)) return;
  renderer_->end();
  tally_.settle();
  if (naming_device_) naming_device_->debugging.publish(renderer_->take_reports());
  if (times_) std::exchange(times_, nullptr)->add(draws_, runtime::Clock::now() - start_);
}

graphics::FeedbackBuffers Execution::end_feedback() {
  finish_geometry();
  return std::exchange(feedback_, std::nullopt).value_or(graphics::FeedbackBuffers());
}

void Execution::mark(Tally::Mark mark) {
  if (pass_) mark.views = std::max(std::popcount(pass_->view_mask), 1);
  tally_.add(mark);
  if (!pass_) tally_.settle();
}

void Execution::check_in_pass() const {
  if (!pass_) fail_invalid("a draw or a clear of attachments was submitted outside any render pass");
}

}  // namespace weft::vulkan
