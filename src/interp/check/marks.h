// Prepares a module for the interpreter, and remembers what the shader had where passes leave something else.
// An instruction that is to be remembered gets a location of its own, which whatever replaces it inherits.
#pragma once

#include "opt/options.h"

namespace weft::check {

struct Mark {
  enum class Was : u8 {
    Itself,
    BuiltIn,      ///< Its formula may count on results that the CPU defines and SPIR-V does not.
    TexelAccess,  ///< At integer coordinates. A call of MarkedModule::texel_marker comes first.
    Sampling,     ///< Now a routine's call.
    Derivative,
    Load,  ///< Now a `get` of a local.
  };
  Was was = Was::Itself;
  u32 coordinate_count = 0;
  bool compares = false;  ///< Whether a depth to compare with follows the coordinates.
  ir::VariableId variable;
  u32 offset = 0;
};

struct MarkedModule {
  MarkedModule(ir::Module given, const opt::Options& options);
  Mark mark_of(const ir::Inst& inst) const { return marks.contains(inst.location) ? marks[inst.location] : Mark(); }

  ir::Module module;
  Table<ir::Location, Mark> marks;
  ir::FunctionId texel_marker;    ///< Takes the image and three coordinates, and does nothing.
  ir::FunctionId discard_marker;  ///< Is called before each discard, in a fragment shader.
};

}  // namespace weft::check
