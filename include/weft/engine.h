#pragma once

namespace weft {

/// What runs compiled code. Both give the same bits.
enum class Engine {
  Default,  ///< WEFT_ENGINE, or else machine code wherever this CPU can run it.
  Interpreter,
};

}  // namespace weft
