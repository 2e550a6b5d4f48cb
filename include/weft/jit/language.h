// The whole of the typed language. docs/language.md describes it.
#pragma once

#include "weft/jit/control.h"
#include "weft/jit/lanes.h"
#include "weft/jit/math.h"
#include "weft/jit/memory.h"
