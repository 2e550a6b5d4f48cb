#include "graphics/debug/probe.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "check/checker.h"
#include "graphics/debug/draw_trace.h"
#include "graphics/debug/stepped_work.h"
#include "stages/primitive_work.h"

namespace weft::graphics {
namespace {

using ir::Stage;

bool prints(const ir::Module& module, const opt::Options& options) {
  const auto has_print = [](const ir::Function& function) {
    return function.contains([](const ir::Inst& inst) { return inst.op == ir::Op::Printf; });
  };
  return options.debug.prints && !module.strings.empty() &&
         std::any_of(module.functions.begin(), module.functions.end(), has_print);
}

class LaunchedWork final : public check::StageWork {
 public:
  LaunchedWork(Stage stage, const void* work, WorkShape shape) : stage_(stage), work_(work), shape_(shape) {}

  Invocation invocation(u32 global_id) const { return Invocation::of(stage_, work_, shape_.each, global_id); }
  bool is_real(u32 global_id) const override { return invocation(global_id).is_real; }
  void identify(u32 global_id, check::Site& site) const override { invocation(global_id).describe(site); }

  Output output_at(const std::byte* base, i32 offset) const override {
    if (base != outputs()) return Output::Unused;
    if (stage_ != Stage::Fragment) {
      const bool is_position = shape_.vertex_bytes != 0 && offset % shape_.vertex_bytes < 4 * sizeof(float);
      return is_position ? Output::Used : Output::Varying;
    }
    const u32 target = offset / sizeof(stages::FragmentOutputs::Color);
    if (target == kMaxColorTargets) return Output::Unused;  // the second source
    if (target > kMaxColorTargets) return Output::Used;
    if ((fragments().used_components[target] >> offset / sizeof(Row) % 4 & 1) == 0) return Output::Unused;
    return (fragments().real_targets >> target & 1) != 0 ? Output::RealColor : Output::Used;
  }

  void note_nan(const std::byte* output, const check::Site& origin) const override {
    const size_t offset = output - outputs();
    fragments().nans.push_back({static_cast<u32>(offset / sizeof(stages::FragmentOutputs::Color)),
                                static_cast<u32>(offset % sizeof(Row) / sizeof(u32)), origin});
  }

 private:
  using Row = stages::FragmentOutputs::Row;
  static_assert(offsetof(stages::FragmentOutputs, colors) == 0 &&
                offsetof(stages::FragmentOutputs, second_color) == sizeof(stages::FragmentOutputs::colors));

  const SteppedWork& fragments() const {
    return static_cast<const SteppedWork&>(*static_cast<const stages::FragmentWork*>(work_));
  }

  const std::byte* outputs() const {
    switch (stage_) {
      case Stage::Vertex: return static_cast<const stages::VertexWork*>(work_)->records;
      case Stage::TessEvaluation: return static_cast<const stages::EvaluationWork*>(work_)->records;
      case Stage::Fragment: return reinterpret_cast<const std::byte*>(fragments().outputs);
      default: return static_cast<const stages::PrimitiveWork*>(work_)->records;
    }
  }

  const Stage stage_;
  const void* const work_;
  const WorkShape shape_;
};

/// Runs a stage's kernel, and gives its faults and its prints to the draw's trace while the work can still name them.
class ProbedProgram final : public runtime::Program {
 public:
  ProbedProgram(const KernelMaker& maker, const stages::Shader& shader, ir::Module kernel, WorkShape shape,
                const runtime::Debugger* debugger)
      : probe_(*maker.probe),
        stage_(shader.module.stage),
        lanes_(kernel.invocation_count()),
        shape_(shape),
        printer_(prints(kernel, shader.options) ? debugger : nullptr) {
    const FloatMode mode;  // Folding computes on this CPU.
    if (probe_.inspection.checks) {
      checker_.emplace(std::move(kernel), shader.options);
    } else {
      program_ = runtime::make_program(std::move(kernel), shader.options, maker.engine);
    }
  }

  void run(const abi::Launch& launch, u32 first_x, u32 end_x, u32 y, u32 z) const override {
    DrawTrace* const trace = probe_.current();
    if (trace == nullptr && probe_.inspection.steps()) fail_internal("an inspected pipeline drew with no inspector");
    if (trace == nullptr) return program_->run(launch, first_x, end_x, y, z);

    // All threads print to one area, and each must find only its own records there.
    const auto turn = printer_ != nullptr ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
    const LaunchedWork work(stage_, launch.work, shape_);
    if (checker_) {
      abi::Launch groups = launch;
      groups.first_group = {first_x, 0, 0};
      groups.group_count = {end_x - first_x, 1, 1};
      trace->add(stage_, checker_->run(groups, {trace->addressable, trace->written, &work}));
    } else {
      program_->run(launch, first_x, end_x, y, z);
    }
    if (printer_ != nullptr) trace->add(take_prints(launch, work));
  }

 private:
  std::vector<DrawTrace::Print> take_prints(const abi::Launch& launch, const LaunchedWork& work) const {
    const std::optional<runtime::PrintFilter>& filter = probe_.inspection.print_filter;
    const auto is_wanted = [&](u32 group, u32 lane) {
      return !filter || work.invocation(group * lanes_ + lane).passes(*filter);
    };
    std::vector<DrawTrace::Print> found;
    for (runtime::Debugger::Line& line : printer_->take_prints(launch.debug, is_wanted))
      found.push_back({work.invocation(line.group_x * lanes_ + line.local_index), std::move(line.text)});
    return found;
  }

  const Probe& probe_;
  const Stage stage_;
  const u32 lanes_;
  const WorkShape shape_;
  const runtime::Debugger* const printer_;  // null unless the kernel prints
  std::optional<check::Checker> checker_;
  std::unique_ptr<const runtime::Program> program_;  // where there is no checker
  mutable std::mutex mutex_;
};

}  // namespace

std::unique_ptr<const Probe> Probe::make(std::span<Shader> shaders, const Inspection& inspection) {
  bool is_needed = inspection.steps();
  for (Shader& shader : shaders) {
    opt::DebugOptions& debug = shader.options.debug;
    if (inspection.print_filter) debug.prints = inspection.print_filter->admits(shader.module.stage);
    debug.print_only.reset();
    is_needed |= prints(shader.module, shader.options);
  }
  if (!is_needed) return nullptr;
  auto probe = std::make_unique<Probe>(inspection);
  for (Shader& shader : shaders) {
    shader.identity.clear();  // Its kernels report to this pipeline, so no other can share them.
    probe->names_[static_cast<u32>(shader.module.stage)] = shader.name;
  }
  return probe;
}

void Probe::prepare(stages::Shader& shader) const {
  if (inspection.checks && shader.module.stage == Stage::Fragment) check::mark_discards(shader.module);
}

void Probe::trace(DrawTrace& trace, const std::function<void()>& draw) const {
  const std::lock_guard lock(mutex_);
  current_ = &trace;
  try {
    draw();
  } catch (...) {
    current_ = nullptr;
    throw;
  }
  current_ = nullptr;
}

Kernel KernelMaker::operator()(const stages::Shader& shader, ir::Module kernel, WorkShape shape) const {
  if (probe == nullptr) return {std::move(kernel), shader.options, engine};
  const u32 lanes = kernel.invocation_count();
  std::unique_ptr<const runtime::Debugger> debugger = runtime::Debugger::make(kernel, shader.options.debug);
  auto program = std::make_unique<ProbedProgram>(*this, shader, std::move(kernel), shape, debugger.get());
  return {lanes, std::move(debugger), std::move(program)};
}

}  // namespace weft::graphics
