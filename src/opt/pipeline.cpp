#include "opt/pipeline.h"

#include <algorithm>

#include "opt/passes.h"

namespace weft::opt {

void run_passes(std::span<const Pass> passes, ir::Module& module, const Options& options) {
  using Clock = std::chrono::steady_clock;
  for (const Pass& pass : passes) {
    if (pass.is_optional && std::find(options.skip.begin(), options.skip.end(), pass.name) != options.skip.end())
      continue;
    const Clock::time_point start = options.observer != nullptr ? Clock::now() : Clock::time_point();
    pass.run(module, options);
    if (options.observer != nullptr) options.observer->after_pass(pass.name, module, Clock::now() - start);
  }
}

void optimise(ir::Module& /*module*/, const Options& /*options*/) {}

void prepare_for_interpreter(ir::Module& module, const Options& options) {
  static constexpr Pass kPasses[] = {{"specialise", specialise}};
  run_passes(kPasses, module, options);
}

void prepare_for_cpu(ir::Module& module, const Options& options) { prepare_for_interpreter(module, options); }

}  // namespace weft::opt
