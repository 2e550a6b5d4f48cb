// The part of a pipeline that lets its draws be inspected. One that neither prints nor is inspected has none.
#pragma once

#include <functional>
#include <mutex>

#include "graphics/debug/inspection.h"
#include "graphics/kernel.h"
#include "graphics/pipeline.h"
#include "stages/shader.h"

namespace weft::graphics {

class DrawTrace;

class Probe {
 public:
  /// Null where none is needed. It adjusts the shaders' options.
  static std::unique_ptr<const Probe> make(std::span<Shader> shaders, const Inspection& inspection);
  explicit Probe(const Inspection& given) : inspection(given) {}

  /// For each shader, before its kernels are written.
  void prepare(stages::Shader& shader) const;
  /// Calls `draw`, which must run the pipeline's draw to its end. Other threads that use the pipeline wait.
  void trace(DrawTrace& trace, const std::function<void()>& draw) const;
  /// Null outside trace().
  DrawTrace* current() const { return current_; }
  const std::string& name_of(ir::Stage stage) const { return names_[static_cast<u32>(stage)]; }

  const Inspection inspection;

 private:
  std::array<std::string, ir::kStageCount> names_;
  mutable std::mutex mutex_;
  mutable DrawTrace* current_ = nullptr;
};

/// What it takes to read a kernel's work.
struct WorkShape {
  u32 vertex_bytes = 0;  ///< Of each record, where it gives vertices.
  u32 each = 1;          ///< How many invocations a control or geometry shader has for one primitive.
};

/// Compiles the kernels of one pipeline's stages.
struct KernelMaker {
  Kernel operator()(const stages::Shader& shader, ir::Module kernel, WorkShape shape = {}) const;

  runtime::Engine engine;
  const Probe* probe;
};

}  // namespace weft::graphics
