// SPIR-V 1.0 to 1.6 to IR. The reader trusts nothing: any words give either a module that verifies or an Error.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"

namespace weft::spirv {

inline constexpr u32 kMaxWords = 1 << 24;

struct ReadOptions {
  std::string entry_point;         ///< May be empty where the module has only one.
  bool fast_math = false;          ///< Gives every liberty to each float op that is not `precise`.
  bool fuses = true;               ///< Makes a multiply and the add that uses it one ffma, where SPIR-V allows.
  bool keeps_unused = false;       ///< Keeps interface variables that the entry point never names.
  bool keeps_variables = false;    ///< Leaves function variables in memory, named and uninitialised, for checking.
  std::optional<ir::Stage> stage;  ///< Chooses between entry points of one name.
  bool is_for_gpu = false;  ///< Keeps precision hints and the device's index, and prefers small code to straight.
};

/// Takes either byte order.
ir::Module read(std::span<const u32> words, const ReadOptions& options = {});

struct EntryPoint {
  std::string name;
  ir::Stage stage;
};

/// Those of one name, or all. Refuses one of a stage that Weft lacks.
std::vector<EntryPoint> entry_points(std::span<const u32> words, std::string_view name = {});

}  // namespace weft::spirv
