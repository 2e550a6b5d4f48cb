#include "runtime/program.h"

#include <bit>

#include "interp/interpreter.h"
#include "opt/pipeline.h"
#include "runtime/pages.h"

namespace weft::runtime {
namespace {

// A plain pointer, since the host program's static destructors may dispatch after this thread's own have run.
thread_local Pages* scratch_pages = nullptr;

std::byte* thread_scratch(u32 bytes) {
  struct Reaper {
    ~Reaper() { delete std::exchange(scratch_pages, nullptr); }
  };
  const size_t needed = size_t{bytes} + 2 * x86::kScratchSlack;
  if (!scratch_pages || scratch_pages->size() < needed) {
    thread_local const Reaper reaper;
    delete std::exchange(scratch_pages, new Pages(std::bit_ceil(needed)));
  }
  return scratch_pages->data() + x86::kScratchSlack;
}

class CompiledProgram final : public Program {
 public:
  explicit CompiledProgram(x86::Code code) : code_(std::move(code)) {}

  void run(const abi::Launch& launch, u32 first_x, u32 end_x, u32 y, u32 z) const override {
    code_.entry(&launch, thread_scratch(code_.scratch_bytes), first_x, end_x, y, z);
  }
  u32 groups_at_once() const override { return code_.groups_at_once; }
  x86::Entry bare_entry() const override { return code_.scratch_bytes == 0 ? code_.entry : nullptr; }

 private:
  x86::Code code_;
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
  if (engine == Engine::Jit) return std::make_unique<CompiledProgram>(x86::compile(std::move(module), options));
  opt::prepare_for_interpreter(module, options);
  return std::make_unique<InterpretedProgram>(std::move(module));
}

}  // namespace weft::runtime
