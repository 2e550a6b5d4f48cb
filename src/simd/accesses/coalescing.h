// Finds the loads, or stores, that touch neighbouring bytes, such as a vec4's four. They become one access.
#pragma once

#include <span>
#include <vector>

#include "simd/analysis/speculation.h"

namespace weft::simd {

inline constexpr u32 kMaxGroupBytes = 16;  ///< The four fields of a `gather`.

/// Accesses in order of address, with no gap. It is 1 or 2 bytes long, or whole words.
struct AccessGroup {
  std::vector<ir::Value> members;
  u32 bytes = 0;
  bool has_one_bounds_test = true;
};

/// Every load and store is in one group, perhaps alone.
class AccessGroups {
 public:
  AccessGroups(const ir::Function& function, const Shapes& shapes, Speculation& speculation);

  std::span<const AccessGroup> all() const { return groups_; }
  /// The group to make at this access: its first load or its last store. Null at its other members.
  const AccessGroup* at(ir::Value access) const {
    return numbers_[access] == 0 ? nullptr : &groups_[numbers_[access] - 1];
  }

 private:
  // Accesses that differ by constant offsets, with nothing between them that forbids moving them together.
  struct Neighbours {
    ir::Value root;
    std::vector<ir::Value> members;
  };

  void scan(ir::Region region);
  void add(ir::Value access, std::vector<Neighbours>& open);
  bool can_join(const Neighbours& neighbours, ir::Value access) const;
  bool can_compute_before(ir::Value value, ir::Value user, u32 depth = 0) const;
  void close(Neighbours& neighbours);
  void add_group(std::span<const ir::Value> members, u32 bytes);

  const ir::Function& function_;
  const Shapes& shapes_;
  Speculation& speculation_;
  std::vector<AccessGroup> groups_;
  Table<ir::Value, u32> numbers_;
};

}  // namespace weft::simd
