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
  bool takes_opengl = true;
  std::vector<std::string> given;  ///< What the user sets, so that any other uniform keeps the value that it has.

  void declare(Arguments& arguments);
  /// Takes GLSL, SPIR-V, or IR text in a file named *.ir.
  ir::Module load() const;
  /// The two halves of load(). IR text has no words.
  std::vector<u32> load_words() const;
  ir::Module read_module(std::span<const u32> words) const;
  /// Fails now if `output` cannot be written, or would replace the shader or a file that it includes.
  void check_output(const std::string& output) const;
};

/// --spec and --subgroup-size.
struct TargetFlags {
  std::vector<std::string> specs;
  u32 subgroup_size = 0;

  void declare(Arguments& arguments);
  opt::Options options_for(const ir::Module& module) const;
};

}  // namespace weft::cli
