// The built-ins that are more than one op, on operands that have been split into scalars. They rely on no
// result that is undefined on GPUs. All have one signature, so that a front end can list them in a table.
#pragma once

#include <vector>

#include "ir/builder.h"

namespace weft::builtins {

/// A scalar, a vector's components, or a matrix column by column.
using Scalars = std::vector<ir::Value>;

struct Call {
  ir::Builder& builder;  ///< Its float_flags apply.
  std::span<const Scalars> args;
  bool fuses = true;                 ///< Whether a multiply may be fused into an add. kPrecise forbids it too.
  ir::Type result = ir::Type::Void;  ///< The result's scalar type. Only integer dot products read it.
  u32 columns = 0;                   ///< Of the first operand. Only transpose and matrix_times_matrix read it.
};

using Builtin = Scalars (*)(const Call&);

// Component by component. An operand with one component stands for all.
Scalars radians(const Call& call);
Scalars degrees(const Call& call);
Scalars fclamp(const Call& call);  ///< Serves NClamp too.
Scalars sclamp(const Call& call);
Scalars uclamp(const Call& call);
Scalars mix(const Call& call);
Scalars step(const Call& call);
Scalars smoothstep(const Call& call);
Scalars pow(const Call& call);  ///< Where it may fuse, multiplies out a small whole power.
Scalars is_nan(const Call& call);
Scalars is_inf(const Call& call);
Scalars modf(const Call& call);   ///< The fractions, then the whole parts.
Scalars frexp(const Call& call);  ///< The significands, then the exponents as i32.

// Geometry.
Scalars dot(const Call& call);
Scalars length(const Call& call);
Scalars distance(const Call& call);
Scalars cross(const Call& call);
Scalars normalize(const Call& call);
Scalars face_forward(const Call& call);
Scalars reflect(const Call& call);
Scalars refract(const Call& call);

// Matrices.
Scalars transpose(const Call& call);
Scalars outer_product(const Call& call);
Scalars matrix_times_vector(const Call& call);
Scalars vector_times_matrix(const Call& call);
Scalars matrix_times_matrix(const Call& call);
Scalars determinant(const Call& call);
Scalars matrix_inverse(const Call& call);

// Packing.
Scalars pack_snorm(const Call& call);  ///< 4x8 or 2x16, by the number of components.
Scalars pack_unorm(const Call& call);
Scalars pack_half_2x16(const Call& call);
Scalars pack_double_2x32(const Call& call);
Scalars unpack_snorm_4x8(const Call& call);
Scalars unpack_unorm_4x8(const Call& call);
Scalars unpack_snorm_2x16(const Call& call);
Scalars unpack_unorm_2x16(const Call& call);
Scalars unpack_half_2x16(const Call& call);
Scalars unpack_double_2x32(const Call& call);

// Integer dot products. An operand with one component is four packed bytes. A third operand is an
// accumulator, which is added with saturation.
Scalars signed_dot(const Call& call);
Scalars unsigned_dot(const Call& call);
Scalars mixed_dot(const Call& call);  ///< Signed by unsigned.

}  // namespace weft::builtins
