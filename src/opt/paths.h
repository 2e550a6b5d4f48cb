// Questions about typed paths to memory.
#pragma once

#include "ir/module.h"

namespace weft::opt {

/// Private arrays with more scalars than this are not worth unrolling a loop for.
inline constexpr u32 kMaxRegisterScalars = 512;

constexpr bool is_step(ir::Op op) { return op == ir::Op::Member || op == ir::Op::Element; }

/// The ref that a path starts from.
inline ir::Value root_of(const ir::Function& function, ir::Value ref) {
  while (is_step(function[ref].op) || function[ref].op == ir::Op::Neighbour) ref = function[ref].ref();
  return ref;
}

/// The variable that `root` names, or null.
inline const ir::Variable* variable_of(const ir::Module& module, const ir::Inst& root) {
  return info(root.op).imm == ir::Imm::Variable ? &module.variables[ir::VariableId(root.imm)] : nullptr;
}

constexpr bool is_private(ir::Storage storage) {
  return storage == ir::Storage::Private || storage == ir::Storage::Temporary;
}

/// Of an array, matrix or vector; 0 where it is not yet known.
u32 length_of(const ir::Module& module, ir::DataTypeId type);

/// Whether every step of the path is constant and within its array.
bool is_in_bounds(const ir::Module& module, const ir::Function& function, ir::Value ref);

/// Whether `inst` may run where the program would not have run it: it is pure, or a load that cannot fault
/// of memory that cannot change.
bool can_speculate(const ir::Module& module, const ir::Function& function, const ir::Inst& inst);

/// Types as rows of scalars.
class ScalarCounts {
 public:
  /// Stands for every count that is unknown or this large.
  static constexpr u32 kMany = 1 << 24;

  explicit ScalarCounts(const ir::Module& module);

  u32 of(ir::DataTypeId type) const { return counts_[type]; }
  /// How many scalars of a struct come before a member.
  u32 before(ir::Step member) const { return offsets_[first_offsets_[member.parent] + member.index]; }
  /// Whether an array is small enough for selects to stand in for a run-time index.
  bool is_selectable(ir::DataTypeId array) const;

 private:
  const ir::Module& module_;
  Table<ir::DataTypeId, u32> counts_, first_offsets_;
  std::vector<u32> offsets_;
};

}  // namespace weft::opt
