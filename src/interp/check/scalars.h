// Finds the temporaries that are only ever reached at constant offsets. Their scalars can be locals, which cost a
// tenth of what memory does to check.
#pragma once

#include <set>

#include "ir/module.h"

namespace weft::check {

class Scalars {
 public:
  struct Scalar {
    ir::Value temporary;
    u32 offset = 0;
    auto operator<=>(const Scalar&) const = default;
  };
  using Accessed = std::set<std::pair<u32, ir::Type>>;

  Scalars(const ir::Module& module, const ir::Function& function);

  /// Where `ref` leads, if that is into such a temporary.
  std::optional<Scalar> place_of(ir::Value ref) const {
    const Scalar place = places_[ref];
    return place.temporary && needs_memory_[place.temporary] == 0 ? std::optional(place) : std::nullopt;
  }
  /// The offset and type of each scalar that is loaded or stored.
  const Accessed& accessed(ir::Value temporary) const { return accessed_[temporary]; }

 private:
  Table<ir::Value, Scalar> places_;
  Table<ir::Value, u8> needs_memory_;
  Table<ir::Value, Accessed> accessed_;
};

}  // namespace weft::check
