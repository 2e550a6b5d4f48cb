// The flags of every subcommand that loads a shader.
#pragma once

#include "cli/command.h"
#include "glsl/compile.h"
#include "opt/options.h"
#include "spirv/reader.h"

namespace weft::cli {

/// The shader's path, -D, -I, --entry and --fast-math.
struct SourceFlags {
  std::string path;
  glsl::Options glsl;
  spirv::ReadOptions read;

  void declare(Arguments& arguments);
  /// Takes GLSL, SPIR-V, or IR text in a file named *.ir.
  ir::Module load() const { return read_module(load_words()); }
  /// The two halves of load(). IR text has no words.
  std::vector<u32> load_words() const;
  ir::Module read_module(std::span<const u32> words) const;
};

/// --spec and --subgroup-size.
struct TargetFlags {
  std::vector<std::string> specs;
  u32 subgroup_size = 0;

  void declare(Arguments& arguments);
  opt::Options options_for(const ir::Module& module) const;
};

/// --print-only and --timeout.
struct DebugFlags {
  std::string print_only;
  double timeout_seconds = 0;

  void declare(Arguments& arguments);
  /// The environment's options, overridden by the flags.
  opt::DebugOptions options() const;
};

}  // namespace weft::cli
