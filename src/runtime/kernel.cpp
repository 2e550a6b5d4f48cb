#include "runtime/kernel.h"

#include <algorithm>

#include "base/fail.h"
#include "base/float_mode.h"
#include "check/checker.h"
#include "opt/passes.h"
#include "runtime/debugger.h"
#include "runtime/program.h"
#include "runtime/threads/pool.h"

namespace weft::runtime {
namespace {

/// Numbers a dispatch's workgroups as the pool's items: each row is cut into spans, and each span is an item.
class Grid {
 public:
  Grid(const std::array<u32, 3>& count, u32 span)
      : count_(count), span_(span), row_items_((u64{count[0]} + span - 1) / span) {}

  u64 items() const {
    u64 items = 0;
    if (__builtin_mul_overflow(row_items_ * count_[1], u64{count_[2]}, &items) || items > u64{1} << 63)
      fail_limit("{} x {} x {} workgroups are past the limit of 2^63 in all", count_[0], count_[1], count_[2]);
    return items;
  }

  /// Calls `visit(first_x, end_x, y, z)` for each row that items [first, end) touch.
  template <class Visit>
  void for_each_row(u64 first, u64 end, Visit visit) const {
    const u64 row = first / row_items_;
    u64 column = first % row_items_;
    auto y = static_cast<u32>(row % count_[1]), z = static_cast<u32>(row / count_[1]);
    for (u64 left = end - first; left > 0; column = 0) {
      const u64 taken = std::min(left, row_items_ - column);
      visit(column * span_, std::min<u64>((column + taken) * span_, count_[0]), y, z);
      left -= taken;
      if (++y == count_[1]) y = 0, ++z;
    }
  }

 private:
  std::array<u32, 3> count_;
  u32 span_;
  u64 row_items_;
};

ir::Module interface_of(const ir::Module& module, const opt::Options& options) {
  ir::Module interface {
    .stage = module.stage, .workgroup_size = module.workgroup_size, .variables = module.variables,
    .types = module.types, .spec_values = module.spec_values
  };
  opt::specialise(interface, options);
  return interface;
}

}  // namespace

Kernel::Kernel(ir::Module module, const opt::Options& options, Engine engine) {
  const FloatMode mode;  // Folding computes on this CPU.
  interface_ = interface_of(module, options);
  debugger_ = Debugger::make(module, options.debug);
  if (engine == Engine::Checker) {
    checker_ = std::make_unique<check::Checker>(std::move(module), options);
    return;
  }
  opt::Options for_compute = options;
  for_compute.vector_width = opt::VectorWidth::Fitting;
  program_ = make_program(std::move(module), for_compute, engine);
  span_ = program_->groups_at_once();
}

Kernel::Kernel(Kernel&&) noexcept = default;
Kernel::~Kernel() = default;

Reports Kernel::dispatch(const abi::Launch& launch, Pool& pool, std::span<const std::span<std::byte>> addressable,
                         check::WrittenMemory* written) const {
  Reports reports;
  const auto run = [&](const abi::Launch& given) {
    if (!checker_) return run_grid(given, pool);
    const FloatMode mode;
    const auto poll = [&] {
      if (debugger_) Debugger::check_time(given);
    };
    reports = checker_->run(given, {.addressable = addressable, .written = written, .poll = poll});
  };
  debugger_ ? debugger_->watch(launch, run) : run(launch);
  return reports;
}

void Kernel::run_grid(const abi::Launch& launch, Pool& pool) const {
  const Grid grid(launch.group_count, span_);
  const std::array<u32, 3>& base = launch.first_group;
  // Only loops watch the clock, so under a time limit a row is run a slice at a time.
  constexpr u32 kInvocationsInSlice = 4096;
  const u32 slice = debugger_ ? span_ * std::max(1U, kInvocationsInSlice / span_ / interface_.invocation_count()) : ~0U;
  pool.for_each(grid.items(), cost_, [&](u64 first, u64 end) {
    grid.for_each_row(first, end, [&](u32 first_x, u32 end_x, u32 y, u32 z) {
      for (u32 x = first_x, count = 0; x < end_x; x += count) {
        if (debugger_) Debugger::check_time(launch);
        count = std::min(slice, end_x - x);
        program_->run(launch, base[0] + x, base[0] + x + count, base[1] + y, base[2] + z);
      }
    });
  });
}

Reports Kernel::dispatch(const abi::Launch& launch) const {
  // Never destroyed: other threads may still be dispatching when the program exits.
  static const auto* const pool = new std::shared_ptr(Pool::shared());
  return dispatch(launch, **pool);
}

Estimate Kernel::estimate(const std::array<u32, 3>& group_count) const {
  return cost_.of(Grid(group_count, span_).items());
}

}  // namespace weft::runtime
