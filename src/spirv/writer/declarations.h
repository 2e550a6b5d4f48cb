// The SPIR-V ids of one ir::Module's types, constants, variables and functions. Each is written on first use.
#pragma once

#include "spirv/writer/assembler.h"

namespace weft::spirv {

class Declarations {
 public:
  /// Writes at once what the host can see: specialisation constants, resources, and the stage's inputs and outputs.
  Declarations(Assembler& assembler, const ir::Module& source);

  Assembler& out;
  const ir::Module& module;

  u32 type(ir::DataTypeId id);
  /// Whether the type is an array of matrices, a matrix or a column whose layout only a struct's member can state.
  bool needs_holder(ir::DataTypeId id) const;
  /// A block that starts with such a type.
  u32 holder(ir::DataTypeId id);
  /// An integer is unsigned.
  u32 spec_value(ir::SpecId id);
  u32 signed_spec_value(ir::SpecId id);
  /// Also puts it in the entry point's interface, where SPIR-V wants it there.
  u32 use_variable(ir::VariableId id);
  void annotate_temporary(u32 id, const ir::Variable& source);
  u32 storage_class(ir::Storage storage) const;
  /// The input variable for a built-in that the IR has as an op.
  u32 built_in(u32 number, u32 value_type);
  u32 function(ir::FunctionId id) const { return functions_[id]; }
  const std::vector<u32>& interface() const { return interface_; }

 private:
  void name_counters();
  u32 write_type(ir::DataTypeId id);
  const ir::DataType& without_arrays(ir::DataTypeId id) const;
  u32 write_struct(ir::DataTypeId id);
  void decorate_matrix(u32 id, u32 member, ir::DataTypeId member_type);
  u32 write_spec_value(const ir::SpecValue& value);
  u32 table_constant(ir::DataTypeId id, std::span<const ir::SpecId>& entries, bool& is_literal);
  u32 variable(ir::VariableId id);

  Table<ir::DataTypeId, u32> types_, holders_;
  Table<ir::DataTypeId, u8> is_buffer_block_;
  std::vector<ir::DataTypeId> forward_pointers_;
  u32 type_depth_ = 0;
  Table<ir::SpecId, u32> spec_values_;
  Table<ir::VariableId, u32> variables_;
  Table<ir::VariableId, u8> is_in_interface_;
  Table<ir::FunctionId, u32> functions_;
  std::vector<std::pair<u32, u32>> built_ins_;
  std::vector<u32> interface_;
};

/// The core instruction that is `op` on operands of type `source`, or 0.
u32 alu_opcode(ir::Op op, ir::Type source);

}  // namespace weft::spirv
