// What a caller may choose about compiling.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "ir/module.h"

namespace weft::opt {

struct SpecOverride {
  u32 constant_id = 0;
  u64 bits = 0;  ///< Bits past the constant's width are dropped; a boolean is true unless they are all zero.
};

/// Is told of each pass once it has run.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void after_pass(std::string_view name, const ir::Module& module, std::chrono::nanoseconds time) = 0;
};

struct DebugOptions {
  bool prints = false;                           ///< Whether `printf` prints, or is dropped.
  std::optional<std::array<u32, 3>> print_only;  ///< The global id of the one invocation that prints.
  double timeout_seconds = 0;                    ///< How long a dispatch may take, or 0 for ever.
};

/// For a CPU that has vectors of two widths. No result depends on it.
enum class VectorWidth : u8 {
  Narrow,
  Fitting,  ///< Wide, where the shader's rows and subgroups fill them.
  Wide,     ///< Wherever they can be used at all.
};

struct Options {
  std::vector<SpecOverride> spec_overrides;
  u32 subgroup_size = 8;
  bool robust = false;  ///< Whether accesses past the end of a buffer read zero and write nothing.
  /// With `robust`, whether only buffer ranges are checked, as Vulkan asks, and not each index of a fixed-size,
  /// shared or private array.
  bool trusts_inner_indices = false;
  bool runs_one_group = false;    ///< Whether each call of the compiled code is for exactly one workgroup.
  bool verify = false;            ///< Whether the IR is verified after each pass.
  std::vector<std::string> skip;  ///< Names of optional passes to leave out.
  Observer* observer = nullptr;   ///< Not owned.
  std::span<u64> rule_hits;       ///< A counter for each rule, or none.
  DebugOptions debug;
  VectorWidth vector_width = VectorWidth::Narrow;
};

}  // namespace weft::opt
