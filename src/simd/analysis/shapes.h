// The shape of every value in a function, and where invocations that have diverged come together again.
#pragma once

#include "simd/analysis/shape_algebra.h"

namespace weft::simd {

/// How invocations leave a construct. A jump is *divergent* when some of those that entered its target may take it
/// while others do not.
struct Flow {
  bool reconverges = false;           ///< Invocations wait for each other at its end.
  bool reconverges_at_latch = false;  ///< They do so at the end of a loop's trip.
  bool has_divergent_exit = false;    ///< Some may jump past its end while others stay.
  bool thins_out = false;             ///< A loop's later trips may have fewer invocations than its first.
  bool blends_results = false;        ///< They may come from different places, or different trips.
  bool blends_params = false;
};

class Shapes : public ShapeAlgebra {
 public:
  /// For the program of one gang.
  static Shapes of_gang(const ir::Function& function, u32 gang_size, u32 lanes, u32 subgroup_size);
  /// For a whole workgroup, where a value is either uniform or not.
  static Shapes of_workgroup(const ir::Function& function);

  const Shape& operator[](ir::Value value) const { return shapes_[value]; }
  const Flow& flow(ir::Value construct) const { return flows_[construct]; }
  /// Whether all invocations run the instruction together. Takes a step for each construct around it.
  bool is_converged(ir::Value value) const;

 private:
  enum class View : u8 { Gang, Workgroup };
  Shapes(const ir::Function& function, u32 gang_size, u32 lanes, Level subgroup_level, View view);

  void visit(ir::Value value);
  Shape of_instruction(const ir::Inst& inst);
  void visit_jump(ir::Value jump);
  bool follows_divergent_exit(ir::Value value) const;
  void merge_into(ir::ValueRange receivers, std::span<const ir::Value> values, bool blends);
  void raise(bool& flag, bool value);

  const ir::Function* function_;
  Level subgroup_level_;  // at which the active invocations of a subgroup agree
  View view_;
  Table<ir::Value, Shape> shapes_;
  Table<ir::Value, Flow> flows_;
  Table<ir::Value, u8> is_merged_;
  Table<ir::Region, u32> repeat_counts_;
  Table<ir::Region, ir::Value> first_divergent_exits_;  // the first construct in each that has one
  u32 round_ = 0;
  bool has_changed_ = false;
};

}  // namespace weft::simd
