#include "graphics/routines/shared_routine.h"

#include "lang/scope.h"
#include "stages/work.h"

namespace weft::graphics {

const Kernel& SharedRoutine::compile() const {
  const std::lock_guard lock(mutex_);
  if (kernel_) return *kernel_;
  ir::Module module;
  module.workgroup_size[0] = module.literal(stages::kStampLanes);
  ir::Builder builder;
  builder.function().name = name_;
  {
    const lang::Scope scope(builder);
    write_();
  }
  module.entry = module.functions.add(builder.finish());
  // It is written as it should run, so the passes that look for slack would only cost time.
  const opt::Options options{
      .subgroup_size = stages::kStampLanes, .runs_one_group = true, .skip = {"split", "unroll", "forward"}};
  const Kernel& kernel = kernel_.emplace(std::move(module), options, engine_);
  compiled_.store(&kernel, std::memory_order_release);
  return kernel;
}

void SharedRoutine::call(const void* work) const {
  const Kernel* kernel = compiled_.load(std::memory_order_acquire);
  (kernel != nullptr ? *kernel : compile()).call(work);
}

}  // namespace weft::graphics
