// The shape of every value in a function, and which constructs make invocations wait for each other.
#pragma once

#include "simd/shape.h"

namespace weft::simd {

/// How invocations leave a construct. One that arrives early is parked until the others come.
struct Flow {
  bool parks = false;          ///< At the construct's end.
  bool parks_repeats = false;  ///< At the end of a loop's trip.
  bool loses_lanes = false;    ///< Some may jump past its end while others stay.
  bool blends_results = false;
  bool blends_params = false;

  bool operator==(const Flow&) const = default;
};

class Shapes : public ShapeAlgebra {
 public:
  /// For the program of one gang.
  static Shapes of_gang(const ir::Function& function, u32 gang_size, u32 lanes, u32 subgroup_size);
  /// For a whole workgroup, where a value is either uniform or not.
  static Shapes of_workgroup(const ir::Function& function);
  /// What the shapes usually are: where each loaded size is a round number, no clamp bites and no dividend is negative.
  Shapes hoped_for() const;

  const Shape& operator[](ir::Value value) const { return shapes_[value]; }
  const Flow& flow(ir::Value construct) const { return flows_[construct]; }

 private:
  enum class View : u8 { Gang, Hopeful, Workgroup };
  Shapes(const ir::Function& function, u32 gang_size, u32 lanes, Level subgroup_level, View view);

  void visit(ir::Value value);
  Shape of_instruction(const ir::Inst& inst);
  std::optional<Shape> hope_for(const ir::Inst& inst, std::span<const Shape> operands);
  void visit_jump(ir::Value jump);
  void merge_into(ir::ValueRange receivers, std::span<const ir::Value> values, bool blends);
  void raise(bool& flag, bool value);

  const ir::Function* function_;
  Level subgroup_level_;  // at which the active invocations of a subgroup agree
  View view_;
  Table<ir::Value, Shape> shapes_;
  Table<ir::Value, Flow> flows_;
  Table<ir::Value, u8> is_merged_;
  Table<ir::Value, u32> repeat_counts_;
  u32 round_ = 0;
  bool has_changed_ = false;
};

}  // namespace weft::simd
