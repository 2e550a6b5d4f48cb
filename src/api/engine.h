#pragma once

#include "runtime/settings.h"
#include "weft/engine.h"

namespace weft::api {

inline runtime::Engine engine_for(Engine asked) {
  return asked == Engine::Interpreter ? runtime::Engine::Interpreter : runtime::default_engine();
}

}  // namespace weft::api
