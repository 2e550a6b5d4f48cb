// Specialisation constants as users name them.
#pragma once

#include "binding/scalars.h"
#include "ir/module.h"

namespace weft::binding {

ScalarType type_of(const ir::SpecValue& constant);

/// By its name or its id. The error lists those that the shader has.
const ir::SpecValue& find_constant(const ir::Module& module, std::string_view name);

}  // namespace weft::binding
