#include "vulkan/debug/debugging.h"

#include "check/checker.h"
#include "vulkan/log.h"

namespace weft::vulkan {

Debugging::Debugging(const Settings& settings)
    : settings_(settings), written_(settings.checks() ? std::make_unique<check::WrittenMemory>() : nullptr) {}

Debugging::~Debugging() {
  if (settings_.coverage) runtime::save_default_coverage();
}

bool Debugging::shows_names() const { return logs(LogLevel::Pipelines) || settings_.inspection.steps(); }

void Debugging::publish(std::vector<check::Report> reports) const {
  check::publish(settings_.suppressions.filter(std::move(reports)));
}

std::string Debugging::frame_title() const { return fmt::format("frame {}", frame_.load()); }

std::string Debugging::next_pass_title() { return fmt::format("pass {} of {}", ++passes_, frame_title()); }

void Debugging::end_frame() {
  ++frame_;
  passes_ = 0;
}

}  // namespace weft::vulkan
