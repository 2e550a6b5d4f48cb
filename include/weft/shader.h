// Loads, inspects and compiles shaders. docs/library.md describes it. Whatever fails throws weft::Error.
#pragma once

#include <vector>

#include "weft/engine.h"
#include "weft/kernel.h"

#pragma GCC visibility push(default)
namespace weft {

struct SourceOptions {
  std::vector<std::string> defines{};  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_folders{};
  std::string entry_point{};  ///< Needed only where a module has several.
  bool fast_math = false;     ///< Assumes no NaN, infinity or signed zero, and allows reordering.
  bool debug_info = false;    ///< Keeps GLSL's lines, for a check's reports and a time limit's.
};

struct CompileOptions {
  struct Constant {
    std::string name;  ///< Or its id.
    Number value;
  };

  std::vector<Constant> constants{};  ///< Specialisation constants.
  std::uint32_t subgroup_size = 0;    ///< 4, 8, 16, 32 or 64. By default WEFT_SUBGROUP_SIZE, or 16.
  bool robust = true;                 ///< An access out of bounds reads zero or is dropped.
  bool check = false;  ///< Makes a dispatch look for races and other faults, slowly, and throw if it finds any.
  Engine engine = Engine::Default;
  double timeout_seconds =
      0;  ///< A dispatch that takes longer is stopped, and throws. By default WEFT_TIMEOUT, or none.
  std::string
      suppressions{};  ///< A file of faults that `check` is not to report. By default WEFT_SUPPRESSIONS, or none.
};

/// What a target GPU lacks.
struct Lowerings {
  bool soft_fp64 = false;  ///< Doubles become exact integer code, and keep their bytes in memory.
  bool soft_int64 = false;
  std::vector<std::string> ops{};  ///< Each is an op's name, or a name and one type: "fsat", "ffloor:f64".
};

/// Sizes are for the default values of the specialisation constants.
struct Binding {
  enum class Kind { StorageBuffer, UniformBuffer, Image, Sampler };

  std::string name;
  std::string type;  ///< As GLSL spells it.
  Kind kind = Kind::StorageBuffer;
  std::uint32_t set = 0, binding = 0;
  std::uint32_t count = 1;  ///< Of descriptors; 0 for an array of no fixed length.
  bool is_writable = false;
  bool is_used = false;            ///< One that is not need not be bound.
  std::uint64_t fixed_bytes = 0;   ///< A buffer's size with its runtime array empty.
  std::uint64_t array_stride = 0;  ///< Of that array, if it has one.
};

struct PushConstant {
  std::string name, type;
  std::uint32_t offset = 0, bytes = 0;
};

struct SpecialisationConstant {
  std::string name, type;
  std::uint32_t id = 0;
  std::string default_value;
};

/// One entry point of a valid module. It never changes, so threads may share it.
class Shader {
 public:
  /// A file of GLSL or SPIR-V. GLSL is a compute shader unless the name ends in .vert or .frag.
  static Shader load(const std::string& path, const SourceOptions& options = {});
  /// A compute shader.
  static Shader from_glsl(std::string_view source, const SourceOptions& options = {});
  static Shader from_spirv(std::span<const std::uint32_t> words, const SourceOptions& options = {});

  /// In order of set and binding.
  std::vector<Binding> bindings() const;
  std::vector<PushConstant> push_constants() const;
  std::vector<SpecialisationConstant> specialisation_constants() const;
  /// Lasts as long as this shader or a copy does.
  std::span<const std::uint32_t> spirv() const;

  Kernel compile(const CompileOptions& options = {}) const;
  /// What `weft opt` makes of it: a smaller module with the same interface, for any GPU.
  Shader optimised(const Lowerings& lowerings = {}) const;

 private:
  friend struct api::Access;
  struct State;
  Shader(std::vector<std::uint32_t> words, const SourceOptions& options);

  std::shared_ptr<const State> state_;
};

}  // namespace weft
#pragma GCC visibility pop
