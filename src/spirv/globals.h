// What a module declares outside its functions, read for one entry point. Variables and functions join the
// ir::Module when code first names them.
#pragma once

#include "spirv/constants.h"
#include "spirv/reader.h"
#include "spirv/sources.h"

namespace weft::spirv {

enum class InstructionSet : u8 { Glsl, Printf, DebugInfo, Ignored };

/// How accesses to a variable, or to one member, are flagged.
struct MemoryTraits {
  ir::Flags flags = 0;
  bool has_rival = false;  ///< Another variable may write the same bytes, so no member is invariant.
};

class Globals {
 public:
  Globals(Index& module_index, const ReadOptions& read_options);

  Index& index;
  const ReadOptions& options;
  ir::Module module;
  Types types{index, module};
  Constants constants{index, types, module};
  Sources sources{index, module};

  Instruction entry_point;
  bool has_non_uniform_indices = false;
  bool has_compute_derivatives = false;
  /// Those that code has named, in the order of their ids. Reading one may add more.
  std::vector<const FunctionInfo*> functions;

  ir::FunctionId function(u32 id);
  InstructionSet instruction_set(u32 id);
  /// The flags of a float op with no decoration of its own.
  ir::Flags default_flags(ir::Type type) const { return default_flags_[static_cast<u32>(type)]; }
  /// The ids of the entry point's interface.
  std::span<const u32> interface() const { return entry_point.from(3 + word_count(entry_point.string(3))); }

  /// Makes the variable, or the description of a function's temporary, on first use.
  ir::VariableId variable(const Definition& declaration);
  MemoryTraits traits(const Definition& declaration) const { return traits_[declaration.variable]; }
  /// Whether all that the variable ever holds is one constant, which a read-only table can stand for.
  bool is_table(const Definition& declaration) const;
  /// A read-only Private variable that holds a constant.
  ir::VariableId table(const Definition& constant, std::string_view name = {});
  /// The type of what a pointer of this type points to, where nothing more is known of it.
  ir::DataTypeId pointee_data_type(const TypeInfo& pointer);
  /// Adds what options.keeps_unused asks for.
  void add_unused_variables();

 private:
  void choose_entry_point();
  void read(Instruction instruction);
  void read_extended(Instruction instruction);
  void read_execution_mode(Instruction instruction);
  void read_workgroup_size(const Definition& constant);
  void find_rivals();
  ir::Variable describe(const Definition& declaration);
  void add_decorations(const Definition& declaration, ir::Variable& variable) const;

  std::vector<ir::VariableId> variables_;  // like Index::variables
  std::vector<MemoryTraits> traits_;
  std::vector<ir::VariableId> tables_;  // by the constant's slot, once there is one
  std::vector<ir::FunctionId> function_ids_;
  std::array<ir::Flags, ir::kTypeCount> default_flags_{};
  u32 entry_point_count_ = 0;
  bool shared_has_layout_ = false;
};

/// Refuses, by name, a stage that Weft lacks.
ir::Stage stage_of(Instruction entry_point);

}  // namespace weft::spirv
