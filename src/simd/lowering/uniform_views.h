// A uniform buffer's words at constant offsets are read through a *view*: the buffer itself where its range is long
// enough for all of them, and otherwise a copy in scratch memory that is padded with zeros. So there is one bounds test
// for each call of the kernel, and the loads may be lifted out of every loop and branch.
#pragma once

#include "ir/builder.h"
#include "ir/module.h"

namespace weft::simd {

inline constexpr u32 kMaxViewBytes = 4096;  ///< Bounds the cost of the copy.

struct UniformView {
  ir::VariableId variable;
  u32 bytes = 0;  ///< Up to the end of the last word that is read through it.
};

/// A field of a structure that the host has filled in. The load may be lifted past any guard.
ir::Value load_constant(ir::Builder& b, ir::Type type, ir::Value base, u64 offset);
/// A field of a variable's abi::Binding.
ir::Value binding_field(ir::Builder& b, ir::Value launch, ir::VariableId variable, ir::Type type, u64 offset);

/// Returns the view's address. Stands at the start of a kernel, whose launch and scratch memory are given.
ir::Value open_view(ir::Module& module, ir::Builder& b, const UniformView& view, ir::Value launch, ir::Value scratch);

}  // namespace weft::simd
