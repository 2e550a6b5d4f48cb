// The steps that take a soft type out of a module.
#pragma once

#include "ir/module.h"

namespace weft::lower {

struct SoftTypes {
  bool fp64 = false;
  bool int64 = false;

  bool has(ir::Type type) const { return type == ir::Type::F64 ? fp64 : type == ir::Type::I64 && int64; }
  /// The flag to name in a message about `type`.
  static std::string_view flag(ir::Type type) { return type == ir::Type::F64 ? "--soft-fp64" : "--soft-int64"; }
};

/// Retypes memory as words, and splits each load and store.
void split_soft_memory(ir::Module& module, SoftTypes soft);

/// Lowers ALU ops, and passes everything else its operands as words. Needs SSA, and leaves dead code.
void split_soft_values(ir::Module& module, SoftTypes soft);

}  // namespace weft::lower
