#pragma once

#include "opt/structure.h"

namespace weft::opt {

inline bool has_locals(const ir::Function& function) {
  return function.contains([](const ir::Inst& inst) { return inst.op == ir::Op::Local; });
}

/// The locals that each construct needs a result or param for: those that it assigns and that may be read after
/// it, or on its next trip. Most of a shader's variables are declared at its top and live for a few lines,
/// and carrying them all would make SSA quadratic.
class CarriedLocals {
 public:
  explicit CarriedLocals(const ir::Function& function);

  std::span<const ir::Value> results(ir::Value construct) const { return results_[function_[construct].body()]; }
  std::span<const ir::Value> params(ir::Value loop) const { return params_[function_[loop].body()]; }

 private:
  const ir::Function& function_;
  Groups<ir::Region> results_, params_;
};

}  // namespace weft::opt
