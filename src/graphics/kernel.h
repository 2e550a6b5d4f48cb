// Compiled code that the rasteriser calls: a shader's stage, or one of its own fixed-function routines.
#pragma once

#include <functional>
#include <map>

#include "runtime/debugger.h"
#include "runtime/program.h"

namespace weft::graphics {

/// Safe to share between threads.
class Kernel {
 public:
  Kernel(ir::Module module, const opt::Options& options, runtime::Engine engine);
  Kernel(u32 lanes, std::unique_ptr<const runtime::Debugger> debugger, std::unique_ptr<const runtime::Program> program)
      : lanes_(lanes), debugger_(std::move(debugger)), program_(std::move(program)) {}

  /// Invocations in a workgroup.
  u32 lanes() const { return lanes_; }
  /// Runs enough workgroups for `invocations`.
  void run(const abi::Launch& launch, u32 invocations) const;
  /// Runs a routine.
  void call(const void* work) const;

 private:
  friend class Watches;

  u32 lanes_;
  std::unique_ptr<const runtime::Debugger> debugger_;
  std::unique_ptr<const runtime::Program> program_;
};

/// Gives the kernels that print, or that have a time limit, the areas that they do that through.
class Watches {
 public:
  void add(const Kernel& kernel);
  void clear() { areas_.clear(); }
  /// Calls `job`, and then prints what the kernels printed. Throws if one ran out of time.
  void during(const std::function<void()>& job) { nest(areas_.begin(), job); }
  /// For abi::Launch::debug, within during().
  std::byte* area_of(const Kernel& kernel) const { return kernel.debugger_ ? areas_.at(&kernel) : nullptr; }

 private:
  using Areas = std::map<const Kernel*, std::byte*>;
  void nest(Areas::iterator next, const std::function<void()>& job);

  Areas areas_;
};

}  // namespace weft::graphics
