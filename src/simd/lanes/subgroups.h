// Subgroup ops as permutes within vectors and moves between them.
#pragma once

#include "simd/lanes/gang.h"

namespace weft::simd {

struct Combiner {
  ir::Op op;
  bool rounds_to_half = false;
};

/// In each lane, the combination of the lanes up to it in its cluster.
Parts inclusive_scan(Gang& gang, Combiner by, Parts values, u32 cluster);
/// The same of the lanes before it.
Parts exclusive_scan(Gang& gang, Combiner by, const Parts& values, u32 cluster);
/// In each lane, the combination of its whole cluster.
Parts reduce(Gang& gang, Combiner by, Parts values, u32 cluster);
/// `values`, with the identity of `op` in the lanes that are off in `mask`.
Parts fill_inactive(Gang& gang, ir::Op op, const Parts& values, const Parts& mask);

}  // namespace weft::simd
