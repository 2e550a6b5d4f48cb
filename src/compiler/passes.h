// What a row of the table of passes is, and what it works on.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/compile.h"
#include "simd/passes.h"
#include "targets/cpu.h"

namespace weft::compiler {

/// A shader on its way through the passes.
struct Compilation {
  ir::Module& module;
  const opt::Options& options;

  simd::GangPlan* gangs = nullptr;  ///< For the kVector passes.

  // For the kMachine passes.
  const targets::Cpu* cpu = nullptr;
  targets::Caller caller = targets::Caller::Host;
  codegen::MachineCode machine;
  std::vector<codegen::BlockId> order;
  Code code;
};

/// The parts of the table. A shader for the CPU goes through the last three.
enum Part : u8 {
  kForGpu = 1 << 0,
  kForOracle = 1 << 1,
  kScalar = 1 << 2,
  kVector = 1 << 3,
  kMachine = 1 << 4,
  kForCpu = kScalar | kVector | kMachine,
};

struct Pass {
  std::string_view name;
  void (*run)(Compilation&);
  u8 parts;
  bool is_optional = false;  ///< Whether the result is right without it, so that Options::skip may name it.
};

/// Runs, in order, the passes of those parts.
void run_passes(u8 parts, Compilation& compilation);

/// The first pass of that name in those parts, or null.
const Pass* find_pass(u8 parts, std::string_view name);

// The kMachine passes, in compile.cpp.
void select_instructions(Compilation& compilation);
void allocate_registers(Compilation& compilation);
void encode(Compilation& compilation);

}  // namespace weft::compiler
