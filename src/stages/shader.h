// A graphics shader on its way to becoming a compute kernel, whose workgroup is a few vertices or fragments.
#pragma once

#include "ir/interface.h"
#include "opt/options.h"

namespace weft::stages {

/// One function, specialised, with its interface listed.
struct Shader {
  /// `lanes` is how many invocations a workgroup should have, unless subgroup operations need more.
  Shader(ir::Module source, opt::Options given, u32 lanes);

  u32 lanes() const { return module.invocation_count(); }
  bool reads(ir::BuiltIn built_in) const;
  bool writes(ir::BuiltIn built_in) const;

  ir::Module module;
  opt::Options options;
  std::vector<ir::Port> inputs, outputs;
  bool uses_subgroups = false;
  bool has_side_effects = false;
};

/// Whether the shader may store to an output. Compilers declare all of gl_PerVertex, whatever of it is used.
bool is_written(const Shader& shader, const ir::Port& port);

/// Whether `inst` looks at other invocations than those of its quad's derivatives.
bool depends_on_subgroup(const ir::Inst& inst);

/// Whether it reads memory that is no variable's, and so that robust access does not guard.
bool loads_through_pointer(const ir::Module& module, const ir::Inst& inst);

/// Whether others can see that `inst` ran: it prints, counts a line, or writes memory that is not the invocation's own.
bool is_side_effect(const ir::Module& module, const ir::Inst& inst);

}  // namespace weft::stages
