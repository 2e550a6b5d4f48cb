// Expands image ops for the CPU: into calls of shared routines, or into reads of descriptors and accesses to texels.
#pragma once

#include <array>

#include "builtins/images/routine.h"

namespace weft::builtins {

/// An image op's results; those that it does not have name nothing.
using ImageResults = std::array<ir::Value, 4>;

/// Where kernels find the routines that sample.
struct ImageRoutines {
  /// The dispatcher takes the arguments of any routine of the kind, and passes them to that for their descriptors.
  struct Site {
    const abi::Routine* dispatcher;
    const void* table;
  };
  Site (*find)(const RoutineKind& kind);
  bool serve_fetches;  ///< Otherwise each fetch is done in line, where the checker can watch it.
};

/// Computes any op of ops/image.def but `texel`. `args` are its operands as values of `builder`, and `used` has a bit
/// for each result that something reads.
ImageResults expand_image_op(ir::Builder& builder, const ir::Inst& inst, ir::Args args, u8 used,
                             const ImageRoutines& routines);

/// Computes an `atomic` whose ref is the op `texel`, and returns the old value. A `texel` has no other use, and expands
/// to nothing. `texel_args`, `value` and `comparand` are values of `builder`.
ir::Value expand_image_atomic(ir::Builder& builder, const ir::Inst& texel, ir::Args texel_args, const ir::Inst& atomic,
                              ir::Value value, ir::Value comparand);

}  // namespace weft::builtins
