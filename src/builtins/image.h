// Expands image ops into reads of descriptors and accesses to texels, for the CPU.
#pragma once

#include <array>

#include "ir/builder.h"

namespace weft::builtins {

/// An image op's results; those that it does not have name nothing.
using ImageResults = std::array<ir::Value, 4>;

/// Computes any op of ops/image.def but `texel`. `args` are its operands as values of `builder`.
ImageResults expand_image_op(ir::Builder& builder, const ir::Inst& inst, ir::Args args);

/// Computes an `atomic` whose ref is the op `texel`, and returns the old value. A `texel` has no other use, and expands
/// to nothing. `texel_args`, `value` and `comparand` are values of `builder`.
ir::Value expand_image_atomic(ir::Builder& builder, const ir::Inst& texel, ir::Args texel_args, const ir::Inst& atomic,
                              ir::Value value, ir::Value comparand);

}  // namespace weft::builtins
