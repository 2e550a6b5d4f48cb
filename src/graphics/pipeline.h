// The shaders of a draw, linked.
#pragma once

#include <memory>

#include "graphics/debug/inspection.h"
#include "graphics/state.h"
#include "opt/options.h"
#include "runtime/settings.h"

namespace weft::runtime {
class Pool;
}

namespace weft::graphics {

class Probe;

struct Shader {
  ir::Module module;  ///< As the reader left it.
  opt::Options options;
  /// Bytes that no shader with another module or other options has, so that kernels can be shared; or none.
  std::string identity;
  std::string name;  ///< For reports.
};

/// Safe to share between threads.
class Pipeline {
 public:
  /// Takes a vertex shader, and at most one of each later stage. The engine is the JIT or the interpreter.
  Pipeline(std::vector<Shader> shaders, runtime::Engine engine, const Inspection& inspection = {},
           std::string shader_names = "");
  ~Pipeline();

  /// Compiles now what a draw with this state would compile when it first ran.
  void prepare(const State& state, const VertexInput& vertex_input, runtime::Pool& pool) const;

  /// The stage's variables and types, by which its bindings are indexed. Null where there is no such stage.
  const ir::Module* interface(ir::Stage stage) const;
  /// How much of the push constants its shaders can read.
  u32 push_bytes() const;

  /// Null unless it prints or is inspected. One that is inspected can be drawn only by an Inspector.
  const Probe* probe() const { return probe_.get(); }

  const std::string shader_names;  ///< For logs.

  class Linked;
  const Linked& linked() const { return *linked_; }

 private:
  std::unique_ptr<const Probe> probe_;
  std::unique_ptr<Linked> linked_;
};

}  // namespace weft::graphics
