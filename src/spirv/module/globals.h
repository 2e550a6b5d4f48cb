// What a module declares outside its functions, read for one entry point. Variables and functions join the
// ir::Module when code first names them.
#pragma once

#include "spirv/module/constants.h"
#include "spirv/module/sources.h"
#include "spirv/reader.h"

namespace weft::spirv {

enum class InstructionSet : u8 { Glsl, Printf, DebugInfo, Ignored };

/// How accesses to a variable, or to one member, are flagged.
struct MemoryTraits {
  ir::Flags flags = 0;
  bool has_rival = true;     ///< Another variable may write the same bytes, so no member is invariant.
  bool is_constant = false;  ///< A shader may not write it.

  void make_volatile() {
    flags = ir::kVolatile;
    has_rival = true;
  }
};

class Globals {
 public:
  Globals(Index& module_index, const ReadOptions& read_options);

  Index& index;
  const ReadOptions& options;
  ir::Module module;
  Types types;
  Constants constants{index, types, module};
  Sources sources{index, module};

  Instruction entry_point;
  bool has_non_uniform_indices = false;
  bool has_compute_derivatives = false;
  /// Those that code has named, in the order of their ids. Reading one may add more.
  std::vector<const FunctionInfo*> functions;
  /// The Private variables that hold images or logical pointers.
  std::vector<u32> private_refs;

  ir::FunctionId function(u32 id);
  InstructionSet instruction_set(u32 id);
  /// The flags of a float op with no decoration of its own.
  ir::Flags default_flags(ir::Type type) const { return default_flags_[static_cast<u32>(type)]; }
  /// Whether the module asks for float controls, under which -0 is less than +0 in a minimum or a maximum.
  bool orders_zeros() const { return orders_zeros_; }
  /// Whether the stage may give a position. Two such shaders must then get the same bits from the same expression,
  /// whatever else they do.
  bool gives_position() const { return module.stage != ir::Stage::Compute && module.stage != ir::Stage::Fragment; }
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
  /// That, and then each other layout that the pointer may carry.
  std::vector<ir::DataTypeId> pointee_layouts(const TypeInfo& pointer);
  /// What every null logical pointer is said to point to, so that all are one value.
  ir::DataTypeId null_pointee() {
    return null_pointee_ ? null_pointee_ : null_pointee_ = module.types.add({.scalar = ir::Type::I32});
  }
  bool has_layout(u32 storage) const {
    return is_laid_out_class(storage) || (storage == spv::StorageClassWorkgroup && shared_has_layout_);
  }
  /// Adds what options.keeps_unused asks for.
  void add_unused_variables();

 private:
  void choose_entry_point();
  void read_or_postpone(Instruction instruction);
  void read(Instruction instruction);
  void read_variable(Instruction instruction);
  void read_extended(Instruction instruction);
  void read_execution_mode(Instruction instruction);
  void read_workgroup_size(const Definition& constant);
  void find_rivals();
  bool is_restrict(const Definition& declaration) const;
  void add_captured_outputs();
  ir::Variable describe(const Definition& declaration);
  void add_decorations(const Definition& declaration, ir::Variable& variable) const;

  std::vector<ir::VariableId> variables_;  // like Index::variables
  std::vector<MemoryTraits> traits_;
  std::vector<ir::VariableId> tables_;  // by the constant's slot, once there is one
  std::vector<ir::FunctionId> function_ids_;
  std::array<ir::Flags, ir::kTypeCount> default_flags_{};
  ir::DataTypeId null_pointee_;
  u32 entry_point_count_ = 0;
  bool shared_has_layout_ = false;
  bool orders_zeros_ = false;
};

/// Refuses, by name, a stage that Weft lacks.
ir::Stage stage_of(Instruction entry_point);

}  // namespace weft::spirv
