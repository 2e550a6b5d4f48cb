// A compiled shader, ready to run on all cores.
#pragma once

#include <memory>

#include "ir/abi.h"
#include "ir/module.h"
#include "runtime/cost.h"
#include "runtime/settings.h"

namespace weft::opt {
struct Options;
}

namespace weft::runtime {

class Pool;

/// What runs a kernel's workgroups. Any number of threads may call it at once.
class Program {
 public:
  virtual ~Program() = default;
  /// Runs workgroups [first_x, end_x) of one row, in order. The ids include Launch::first_group.
  virtual void run(const abi::Launch& launch, u32 first_x, u32 end_x, u32 y, u32 z) const = 0;
  /// Ranges that are a multiple of this many workgroups fill every vector.
  virtual u32 groups_at_once() const { return 1; }
};

/// Safe to share between threads.
class Kernel {
 public:
  /// Takes a module as the reader or the typed language left it.
  Kernel(ir::Module module, const opt::Options& options, Engine engine = default_engine());

  /// The module, specialised and without its functions. Launch::bindings is indexed by these variables.
  const ir::Module& interface() const { return interface_; }
  std::array<u32, 3> local_size() const { return interface_.local_size(); }

  /// Returns when every workgroup has ended. Workgroups start in increasing order, x first.
  void dispatch(const abi::Launch& launch, Pool& pool) const;
  /// The same, on the pool that the whole process shares.
  void dispatch(const abi::Launch& launch) const;

  /// Of one workgroup, as measured so far.
  const Cost& cost() const { return cost_; }

 private:
  ir::Module interface_;
  std::unique_ptr<const Program> program_;
  mutable Cost cost_;
};

}  // namespace weft::runtime
