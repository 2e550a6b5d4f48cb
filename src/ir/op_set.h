#pragma once

#include "ir/op.h"

namespace weft::ir {

/// A set of ops, each by its source type (its first operand's, or Void) and its result type.
class OpSet {
 public:
  bool empty() const { return rows_.empty(); }

  bool contains(Op op, Type source, Type result) const {
    return !empty() && (rows_[row(op, source)] >> static_cast<u32>(result) & 1) != 0;
  }

  void insert(Op op, Type source, Type result) {
    rows_.resize(kOpCount * kTypeCount);
    rows_[row(op, source)] |= 1 << static_cast<u32>(result);
  }

  /// Inserts `op` at each pair of types for which `wanted(source, result)` holds.
  template <class Predicate>
  void insert_if(Op op, Predicate wanted) {
    for (u32 source = 0; source < kTypeCount; ++source)
      for (u32 result = 0; result < kTypeCount; ++result)
        if (wanted(static_cast<Type>(source), static_cast<Type>(result)))
          insert(op, static_cast<Type>(source), static_cast<Type>(result));
  }

  void insert(Op op) {
    insert_if(op, [](Type, Type) { return true; });
  }

  void merge(const OpSet& other) {
    if (empty()) rows_.resize(other.rows_.size());
    for (size_t i = 0; i < other.rows_.size(); ++i) rows_[i] |= other.rows_[i];
  }

  bool operator==(const OpSet&) const = default;

 private:
  static u32 row(Op op, Type source) { return static_cast<u32>(op) * kTypeCount + static_cast<u32>(source); }

  std::vector<u16> rows_;  // a bit for each result type
};

}  // namespace weft::ir
