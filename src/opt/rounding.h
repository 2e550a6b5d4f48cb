#pragma once

#include "ir/builder.h"

namespace weft::opt {

/// What `f2f_rounded` means, in terms of a conversion that rounds to nearest even.
ir::Value narrow_with(ir::Builder& builder, ir::Rounding rounding, ir::Type type, ir::Value wide);

}  // namespace weft::opt
