#include "check/checker.h"

#include <fmt/core.h>

#include "check/accesses.h"
#include "check/definedness.h"
#include "check/nan_trail.h"

namespace weft::check {
namespace {

/// Watches one dispatch.
class Inspector : interp::Watcher {
 public:
  Inspector(const MarkedModule& marked, const interp::Plan& plan, const abi::Launch& launch, const Surroundings& around)
      : launch_(launch),
        machine_(plan, this),
        findings_(marked, plan, machine_, around),
        accesses_(findings_, launch),
        definedness_(findings_) {
    if (around.stage != nullptr && marked.discard_marker) nan_trail_.emplace(findings_);
  }

  std::vector<Report> run() {
    machine_.bind(launch_);
    machine_.memory().confine_addresses(findings_.around.addressable);
    interp::for_each_workgroup(launch_, [&](std::array<u32, 3> group) {
      if (findings_.around.poll) findings_.around.poll();
      accesses_.start_workgroup();
      definedness_.start_workgroup();
      machine_.run_workgroup(group);
    });
    return findings_.take();
  }

 private:
  void before(const interp::Action& action) override {
    using ir::Op;
    definedness_.before(action);
    if (nan_trail_) nan_trail_->before(action);
    switch (action.op) {
      case Op::Barrier: check_barrier(action); [[fallthrough]];
      case Op::Fence: return accesses_.synchronise(action);
      case Op::Load:
      case Op::Store:
      case Op::Atomic: return accesses_.access(action);
      case Op::Call:
        if (ir::FunctionId(action.inst->imm) == findings_.marked.discard_marker) return findings_.discard();
        [[fallthrough]];
      case Op::LoadAt:
      case Op::StoreAt:
      case Op::AtomicAt:
        if (findings_.marked.mark_of(*action.inst).was != Mark::Was::TexelAccess) return;
        return action.op == Op::Call ? accesses_.note_texels(action) : accesses_.access_texels(action);
      default: return;
    }
  }

  void check_barrier(const interp::Action& action) {
    if (findings_.around.stage != nullptr) return;  // A control shader's workgroup is several patches, and spare lanes.
    if (action.inst->as<ir::Fence>().execution < ir::Scope::Workgroup || machine_.is_everyone_active()) return;
    const interp::ActiveLanes& active = machine_.active();
    u32 absent = 0;
    while (active.set().contains(absent)) ++absent;
    const char* why = machine_.finished().contains(absent) ? "missed, after a return," : "missed";
    findings_.add(Kind::DivergentBarrier, {}, findings_.event(action.inst, "reached", active.front()),
                  findings_.event(action.inst, why, absent), [&] {
                    u32 count = 0;
                    active.for_each([&](u32) { ++count; });
                    return Description{fmt::format("only {} of a workgroup's {} invocations reach it", count,
                                                   findings_.plan.invocations)};
                  });
  }

  const abi::Launch& launch_;
  interp::Machine machine_;
  Findings findings_;
  Accesses accesses_;
  Definedness definedness_;
  std::optional<NanTrail> nan_trail_;
};

}  // namespace

struct Checker::Program {
  Program(ir::Module module, const opt::Options& options) : marked(std::move(module), options), plan(marked.module) {
    check_memory_limit(plan);
  }

  const MarkedModule marked;
  const interp::Plan plan;
};

Checker::Checker(ir::Module module, const opt::Options& options)
    : program_(std::make_unique<Program>(std::move(module), options)) {}
Checker::~Checker() = default;

std::vector<Report> Checker::run(const abi::Launch& launch, const Surroundings& around) const {
  return Inspector(program_->marked, program_->plan, launch, around).run();
}

}  // namespace weft::check
