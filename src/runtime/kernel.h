// A compiled shader, ready to run on all cores.
#pragma once

#include <memory>

#include "check/report.h"
#include "ir/abi.h"
#include "ir/module.h"
#include "runtime/cost.h"
#include "runtime/settings.h"

namespace weft::opt {
struct Options;
}

namespace weft::check {
class Checker;
class WrittenMemory;
}  // namespace weft::check

namespace weft::runtime {

class Debugger;
class Pool;
class Program;

using Reports = std::vector<check::Report>;

/// Safe to share between threads.
class Kernel {
 public:
  /// Takes a module as the reader or the typed language left it.
  Kernel(ir::Module module, const opt::Options& options, Engine engine = default_engine());
  Kernel(Kernel&&) noexcept;
  ~Kernel();

  /// The module, specialised and without its functions. Launch::bindings is indexed by these variables.
  const ir::Module& interface() const { return interface_; }
  std::array<u32, 3> local_size() const { return interface_.local_size(); }

  /// Returns when every workgroup has ended. Workgroups start in increasing order, x first. Throws at a time limit.
  /// Only the checker gives reports, and reads `addressable`: what device addresses may reach, if that is known.
  /// It also keeps `written` up to date, if that is given.
  Reports dispatch(const abi::Launch& launch, Pool& pool, std::span<const std::span<std::byte>> addressable = {},
                   check::WrittenMemory* written = nullptr) const;
  /// The same, on the pool that the whole process shares.
  Reports dispatch(const abi::Launch& launch) const;

  /// How long one thread would take over these workgroups, going by earlier dispatches.
  Estimate estimate(const std::array<u32, 3>& group_count) const;

 private:
  void run_grid(const abi::Launch& launch, Pool& pool) const;

  ir::Module interface_;
  std::unique_ptr<const Debugger> debugger_;
  std::unique_ptr<const check::Checker> checker_;  ///< Takes the place of `program_`.
  std::unique_ptr<const Program> program_;
  u32 span_ = 1;  ///< How many workgroups of a row the pool hands out as one item.
  mutable Cost cost_;
};

}  // namespace weft::runtime
