// The shapes that varying indices probably have. Nothing here is a proof: code that uses one tests it at run time.
#pragma once

#include <optional>

#include "simd/analysis/shapes.h"

namespace weft::simd {

/// What a prediction supposes. Each is bolder than those before it, and includes them.
enum class Assumption : u8 {
  Interior,   ///< Loaded sizes are round numbers, no clamp bites and no dividend is negative.
  NoWrap,     ///< No row ends within a vector, and all of a vector's lanes select alike.
  UnitPitch,  ///< An unknown factor is 1.
};

struct Prediction {
  Shape shape;  ///< At Level::Lane where nothing is predicted.
  Assumption assumption = Assumption::Interior;
};

/// Does its work when first asked about a varying index, which most shaders never do.
class Speculation {
 public:
  Speculation(const ir::Function& function, const Shapes& shapes) : function_(function), shapes_(shapes) {}

  /// For a word at Level::Lane.
  std::optional<Prediction> of(ir::Value value);
  /// The predicted step from each lane of a vector to the next, where that is constant.
  std::optional<i32> stride(const Prediction& prediction) const { return algebra_->stride(prediction.shape); }
  /// Each lane's predicted step from the first of its vector.
  Steps steps(const Prediction& prediction) const;
  /// How far apart any word's neighbouring lanes surely or probably are, whatever its unknown factors.
  std::optional<u32> spacing(ir::Value value);

 private:
  bool is_predicted(ir::Value value) const;
  void analyse();
  void visit(ir::Value value);
  void merge_into(ir::ValueRange receivers, std::span<const ir::Value> values);
  Prediction either(const Prediction& a, const Prediction& b);
  Prediction of_op(const ir::Inst& inst);
  std::optional<Shape> in_interior(const ir::Inst& inst, std::span<const Shape> operands);
  std::optional<i32> stride_without_wrap(ir::Op op, const Shape& first, const Shape& second) const;

  const ir::Function& function_;
  const Shapes& shapes_;
  std::optional<ShapeAlgebra> algebra_;  // starts as a copy of the proofs', whose steps keep their ids
  Table<ir::Value, Prediction> predictions_;
  Table<ir::Value, u8> is_merged_;
  bool has_changed_ = false;
};

}  // namespace weft::simd
