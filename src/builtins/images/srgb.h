// The sRGB curves as minimax fits, within a twentieth of a code. Each code comes back from the pair unchanged.
#pragma once

#include "lang/lang.h"

namespace weft::builtins {

/// `code` is a whole number up to 255. That gives exactly 1.
lang::Float srgb_code_to_linear(const lang::Float& code);
/// `linear` is from 0 to 1, and the code has yet to be rounded.
lang::Float linear_to_srgb_code(const lang::Float& linear);

}  // namespace weft::builtins
