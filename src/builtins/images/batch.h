// A batch of samples, as its routine sees it. ir/routine.h has the layout.
#pragma once

#include <bit>

#include "builtins/images/lookup.h"

namespace weft::builtins {

/// A place in the rows is the byte offset of a vector's first word.
class Batch {
 public:
  static constexpr u32 kLanes = abi::Batch::kLanesAtOnce;
  static constexpr u32 kVectorBytes = kLanes * sizeof(u32);

  /// `args` are the routine's.
  Batch(const RoutineClass& of, ir::Args args);

  const RoutineClass& routine;
  u32 result_row() const { return routine.kind.operand_count; }
  /// The first of those that the routine has to itself.
  u32 work_row() const { return result_row() + std::popcount(routine.kind.results); }
  Int vector_count() const { return vector_count_; }
  static Int place_of(const Int& vector) { return vector * kVectorBytes; }

  /// Calls `visit` with the number of each `step`th vector.
  template <class Visit>
  void for_each(Visit visit, u32 step = 1) const {
    jit::Var<Int> vector;
    lang::DoWhile([&] {
      visit(Int(vector));
      vector += step;
      return vector < vector_count_;
    });
  }

  /// `own` is each lane's offset from the place.
  template <class V>
  V load(u32 row, const Int& place, const Int& own = own_word()) const {
    return lang::load_at<V>(address_of(place), own + row * abi::Batch::kRowBytes, true, {ir::Space::Private});
  }
  template <class V>
  void store(u32 row, const Int& place, const V& value, const Int& own = own_word()) const {
    lang::store_at(address_of(place), own + row * abi::Batch::kRowBytes, true, value, {ir::Space::Private});
  }
  Floats load_rows(u32 first, u32 count, const Int& place) const;
  void store_rows(u32 first, const Int& place, const Floats& values) const;

  /// The arguments that one vector's call would have had.
  std::vector<ir::Value> arguments(const Int& place, const Int& own = own_word()) const;
  /// Stores those of the op's four results that are wanted.
  void give(const Int& place, const Floats& results) const;

  static Int own_word() { return jit::lane_index() * sizeof(u32); }

 private:
  ULong address_of(const Int& place) const { return rows_ + convert<u64>(convert<u32>(place)); }

  std::vector<ir::Value> args_;
  ULong rows_;
  Int vector_count_;
};

}  // namespace weft::builtins
