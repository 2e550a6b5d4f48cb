// Runs a shader on buffers, on one engine or on all.
//
//   const Buffers out = run_everywhere(from_glsl(source), {.buffers = {std::vector<u32>{1, 2, 3}}});
//   EXPECT_EQ(out[0].as<u32>(), ...);
#pragma once

#include <functional>

#include "ir/abi.h"
#include "opt/options.h"
#include "support/buffer.h"

namespace weft::test {

/// A source with no `#version` gets 460, and the extensions for sized types and subgroups. Its lines keep their
/// numbers.
std::vector<u32> compile_glsl(std::string_view source, bool debug_info = false);
ir::Module from_glsl(std::string_view source, bool debug_info = false);
ir::Module from_assembly(std::string_view spirv_text);

struct Dispatch {
  /// By binding number. An array of resources takes as many as it needs, from its own number on.
  Buffers buffers;
  std::array<u32, 3> groups{1, 1, 1};
  Buffer push;
  opt::Options options{.verify = true};
  u32 threads = 1;
  /// Each buffer ends where unmapped memory starts, or with this starts where it ends.
  bool guards_start = false;
  /// The last word on the launch and on the descriptors, by binding number: for images and device addresses.
  std::function<void(abi::Launch&, std::span<abi::Descriptor>)> adjust;
};

enum class Engine : u8 {
  Interpreter,
  Optimised,  ///< The interpreter, after the passes that come before vectorising.
  Jit,
  WideJit,  ///< With AVX-512. On a CPU without it, the same as Jit.
};

std::string_view name_of(Engine engine);
/// The interpreter first. On a CPU that cannot run the JIT's code, running the JIT fails the test.
std::vector<Engine> engines();

/// Returns the buffers as the shader left them. Throws if it wrote beside one.
Buffers run(ir::Module module, const Dispatch& dispatch, Engine engine = Engine::Interpreter);

/// Returns the interpreter's buffers. Throws, which fails the test, if another engine's differ.
Buffers run_everywhere(const ir::Module& module, const Dispatch& dispatch);

/// Hands `use` a launch on copies of the buffers, and returns them afterwards.
Buffers with_launch(const ir::Module& module, const Dispatch& dispatch,
                    const std::function<void(const abi::Launch&)>& use);

}  // namespace weft::test
