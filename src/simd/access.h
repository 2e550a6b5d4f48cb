#pragma once

#include "simd/gang.h"
#include "simd/records.h"

namespace weft::simd {

/// Loads or stores a record in the gang's active lanes, in the cheapest way that its address allows.
void emit_access(Gang& gang, const Record& record);

}  // namespace weft::simd
