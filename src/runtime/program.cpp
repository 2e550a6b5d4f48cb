#include "runtime/program.h"

#include "base/fail.h"
#include "compiler/image_routines.h"
#include "compiler/pipeline.h"
#include "interp/interpreter.h"
#include "runtime/scratch.h"

namespace weft::runtime {
namespace {

class CompiledProgram final : public Program {
 public:
  explicit CompiledProgram(compiler::Code code) : code_(std::move(code)) {}

  void run(const abi::Launch& launch, u32 first_x, u32 end_x, u32 y, u32 z) const override {
    if (code_.scratch_bytes == 0) {
      code_.entry(&launch, nullptr, first_x, end_x, y, z);
    } else {
      const Scratch scratch(code_.scratch_bytes);
      code_.entry(&launch, scratch.data(), first_x, end_x, y, z);
    }
    compiler::throw_if_sampling_failed();
  }
  u32 groups_at_once() const override { return code_.groups_at_once; }
  compiler::Entry bare_entry() const override { return code_.scratch_bytes == 0 ? code_.entry : nullptr; }

 private:
  compiler::Code code_;
};

class InterpretedProgram final : public Program {
 public:
  explicit InterpretedProgram(ir::Module module) : interpreter_(std::move(module)) {}

  void run(const abi::Launch& launch, u32 first_x, u32 end_x, u32 y, u32 z) const override {
    interpreter_.run(launch, first_x, end_x, y, z);
  }

 private:
  interp::Interpreter interpreter_;
};

}  // namespace

std::unique_ptr<Program> make_program(ir::Module module, const opt::Options& options, Engine engine) {
  if (engine == Engine::Jit && !compiler::is_supported())
    fail_unsupported("this CPU lacks {}, so it cannot run compiled shaders", compiler::needed_features());
  if (engine == Engine::Jit) return std::make_unique<CompiledProgram>(compiler::compile(std::move(module), options));
  compiler::prepare_for_interpreter(module, options);
  return std::make_unique<InterpretedProgram>(std::move(module));
}

}  // namespace weft::runtime
