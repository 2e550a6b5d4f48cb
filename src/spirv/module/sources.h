// Source files and lines, from OpLine or from NonSemantic.Shader.DebugInfo.100.
#pragma once

#include <unordered_map>

#include "ir/module.h"
#include "spirv/module/index.h"

namespace weft::spirv {

class Sources {
 public:
  Sources(Index& index, ir::Module& module) : index_(index), module_(module) {}

  /// An OpString, in the module's strings.
  ir::StringId string(u32 id);
  /// `file` is an OpString.
  void add_text(u32 file, std::string_view text);
  /// Appends to the text that was added last.
  void continue_text(std::string_view text);
  /// One line always has the same location.
  ir::Location location(u32 file, u32 line);

 private:
  Index& index_;
  ir::Module& module_;
  Table<ir::StringId, ir::StringId> texts_;  // by the file's name
  ir::StringId last_text_;
  std::unordered_map<u64, ir::Location> locations_;
};

}  // namespace weft::spirv
