#include "builtins/images/batch.h"

namespace weft::builtins {

Batch::Batch(const RoutineClass& of, ir::Args args)
    : routine(of),
      args_(args.begin(), args.end()),
      rows_(lang::wrap<ULong>(args[kBatchRows])),
      vector_count_(convert<i32>(lang::wrap<UInt>(args[kBatchCount]) / kLanes)) {}

Floats Batch::load_rows(u32 first, u32 count, const Int& place) const {
  return tabulate(count, [&](u32 i) { return load<Float>(first + i, place); });
}

void Batch::store_rows(u32 first, const Int& place, const Floats& values) const {
  for (u32 i = 0; i < values.size(); ++i) store(first + i, place, values[i]);
}

std::vector<ir::Value> Batch::arguments(const Int& place, const Int& own) const {
  std::vector<ir::Value> all(args_.begin(), args_.begin() + kFirstImageOperand);
  if (routine.kind.has_lane_descriptors) {
    const auto own_descriptor = [&](u32 row) {
      return lang::unwrap(lang::load_at<ULong>(lang::wrap<ULong>(args_[row]), (place + own) * 2, true, {.bytes = 8}));
    };
    all[kImageDescriptor] = own_descriptor(kLaneImages);
    all[kSamplerDescriptor] = own_descriptor(kLaneSamplers);
  }
  for (u32 i = 0; i < routine.kind.operand_count; ++i)
    all.push_back(routine.kind.is_float_operand(i) ? lang::unwrap(load<Float>(i, place, own))
                                                   : lang::unwrap(load<Int>(i, place, own)));
  return all;
}

void Batch::give(const Int& place, const Floats& results) const {
  store_rows(result_row(), place, routine.kind.wanted_of(results));
}

}  // namespace weft::builtins
