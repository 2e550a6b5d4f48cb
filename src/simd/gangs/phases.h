// Cuts a workgroup's program at its barriers, into what pocl calls parallel regions (Jääskeläinen et al., "pocl: A
// Performance-Portable OpenCL Implementation", 2015).
//
// Outer instructions run once for the workgroup: barriers, the constructs that hold them, and the uniform
// constructs that jump out of those. A phase is a run of other instructions between them, and runs once for each
// gang. A value that a later phase needs is computed again if that is cheap, and otherwise saved in a slot.
#pragma once

#include "simd/analysis/shapes.h"

namespace weft::simd {

class Phases {
 public:
  enum class Kind : u8 {
    Inner,           ///< Lives in one phase.
    Outer,           ///< Uniform, and computed outside the loops over gangs.
    Recomputed,      ///< Pure arithmetic on the local index and outer values.
    Saved,           ///< Has a slot for each invocation.
    SavedPerVector,  ///< Has one too, but is a scalar in each vector, and must come back as one.
    SavedPerGang,
    SavedOnce,  ///< Uniform, but computed inside a loop over gangs. Has one slot.
  };

  /// `shapes` are the workgroup's.
  Phases(const ir::Function& function, const Shapes& shapes, const Shapes& in_gang);

  Kind kind(ir::Value value) const { return kinds_[value]; }
  /// Whether the instruction ends the phase before it.
  bool is_boundary(ir::Value value) const { return is_boundary_[value] != 0; }
  /// In words, among the slots of its kind.
  u32 slot(ir::Value value) const { return slots_[value]; }
  u32 slot_count(ir::Value value) const;
  u32 saved_words() const { return saved_words_; }
  u32 saved_once_words() const { return saved_once_words_; }

 private:
  void plan_region(ir::Region region);
  bool leaves_itself(ir::Value construct) const;
  void plan_boundary(ir::Value value);
  Kind classify(ir::Value value, bool follows_effect);
  Kind classify_construct(ir::Value construct, bool follows_effect) const;
  void save_if_needed(ir::Value value, ir::Value boundary);
  bool is_received_at_boundary(ir::Value value) const;
  void keep_scalars(const Shapes& in_gang);
  Table<ir::Value, ir::Value> find_slot_ends() const;
  void assign_slots();
  void share_slots_with_params(ir::Value repeat);
  void share_slots_with_results(const ir::Inst& exit);

  const ir::Function& function_;
  const Shapes& shapes_;
  Table<ir::Value, u8> holds_barrier_;
  Table<ir::Region, u32> jump_depths_;
  Table<ir::Value, ir::Value> last_users_;
  Table<ir::Value, Kind> kinds_;
  Table<ir::Value, u8> is_boundary_;
  Table<ir::Value, u8> costs_;  // of recomputing
  Table<ir::Value, u32> slots_;
  u32 saved_words_ = 0;
  u32 saved_once_words_ = 0;
};

}  // namespace weft::simd
