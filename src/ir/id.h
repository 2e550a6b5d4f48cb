// The ids of what a module holds.
#pragma once

#include "base/id.h"

namespace weft::ir {

using Value = Id<struct ValueTag>;  ///< An instruction, and the value that it computes.
using Region = Id<struct RegionTag>;
using FunctionId = Id<struct FunctionTag>;
using VariableId = Id<struct VariableTag>;
using DataTypeId = Id<struct DataTypeTag>;
using SpecId = Id<struct SpecTag>;
using StringId = Id<struct StringTag>;
using Location = Id<struct LocationTag>;
using ValueRange = IdRange<Value>;

}  // namespace weft::ir
