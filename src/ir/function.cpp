#include "ir/function.h"

#include <algorithm>

namespace weft::ir {

bool Function::encloses(Region outer, Region inner) const {
  while (regions_[inner].depth > regions_[outer].depth) inner = regions_[inner].parent;
  return inner == outer;
}

std::span<const Value> Function::keep(std::span<const Value> args) {
  if (args.size() > unused_.size()) {
    const size_t size = std::max<size_t>({args.size(), insts_.size(), 256});
    unused_ = {arena_.emplace_back(new Value[size]).get(), size};
  }
  const std::span<Value> kept = unused_.first(args.size());
  for (size_t i = 0; i < args.size(); ++i) kept[i] = args[i];
  unused_ = unused_.subspan(args.size());
  return kept;
}

}  // namespace weft::ir
