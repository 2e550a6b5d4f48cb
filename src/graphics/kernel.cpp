#include "graphics/kernel.h"

#include "base/float_mode.h"

namespace weft::graphics {
namespace {

/// Passes through other kernels' watches, to the one that can say where this kernel was.
struct TimeRanOutIn {
  const Kernel* kernel;
};

}  // namespace

Kernel::Kernel(ir::Module module, const opt::Options& options, runtime::Engine engine)
    : lanes_(module.invocation_count()), debugger_(runtime::Debugger::make(module, options.debug)) {
  const FloatMode mode;  // Folding computes on this CPU.
  program_ = runtime::make_program(std::move(module), options, engine);
}

void Kernel::run(const abi::Launch& launch, u32 invocations) const {
  program_->run(launch, 0, (invocations + lanes_ - 1) / lanes_, 0, 0);
  if (!debugger_) return;
  try {
    runtime::Debugger::check_time(launch);
  } catch (...) {
    throw TimeRanOutIn{this};
  }
}

void Kernel::call(const void* work) const {
  thread_local abi::Launch launch;
  launch.work = work;
  program_->run(launch, 0, 1, 0, 0);
}

void Watches::add(const Kernel& kernel) {
  if (kernel.debugger_) areas_.emplace(&kernel, nullptr);
}

void Watches::nest(Areas::iterator next, const std::function<void()>& job) {
  if (next == areas_.end()) return job();
  next->first->debugger_->watch({}, [&](const abi::Launch& watched) {
    next->second = watched.debug;
    try {
      nest(std::next(next), job);
    } catch (const TimeRanOutIn& stopped) {
      if (stopped.kernel != next->first) throw;
    }
  });
}

}  // namespace weft::graphics
