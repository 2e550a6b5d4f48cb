// Addresses in the form that gathers, scatters and scalar accesses take.
#pragma once

#include <array>

#include "simd/lanes/gang.h"

namespace weft::simd {

struct Address {
  ir::Value pointer;
  i32 displacement = 0;
  ir::Value offsets;  ///< Of each lane.
};
using Addresses = std::array<Address, std::tuple_size_v<Parts>>;

/// Of one vector of a source access, whose base must not be at Level::Lane.
Address address_of(Gang& gang, const ir::Inst& access, u32 part);
Addresses addresses_of(Gang& gang, const ir::Inst& access);

/// Returns whether each lane's offset is `steps` from that of its vector's first, and leaves in `at` the addresses that
/// are right if so.
ir::Value test_prediction(Gang& gang, const ir::Inst& access, const Steps& steps, Addresses& at);

}  // namespace weft::simd
