// SPIR-V's constants and specialisation constants, each as its scalars.
#pragma once

#include "spirv/module/types.h"

namespace weft::spirv {

struct ConstantScalar {
  u64 bits = 0;
  ir::SpecId spec;  ///< Its entry in the module, once it has one. All but literals have.
  ir::Type type = ir::Type::Void;
  bool is_literal = true;
  bool is_pointer = false;  ///< A ref that is a null pointer, and not an undefined image.
};

class Constants {
 public:
  Constants(Index& index, Types& types, ir::Module& module) : index_(index), types_(types), module_(module) {}

  static constexpr bool is_constant(u32 opcode) {
    return (opcode >= spv::OpConstantTrue && opcode <= spv::OpSpecConstantOp) || opcode == spv::OpUndef ||
           opcode == kOpConstantCompositeReplicateEXT || opcode == kOpSpecConstantCompositeReplicateEXT;
  }
  /// Reads a constant that stands outside functions. An OpUndef there is zero.
  void add(Instruction instruction);
  bool contains(const Definition& definition) const {
    return is_constant(definition.opcode()) && definition.entry != kNone;
  }

  /// None for a boxed null. They last until the next add().
  std::span<ConstantScalar> scalars(const Definition& constant);
  /// An integer that no specialisation can change.
  u64 literal(u32 id);
  ir::SpecId spec_id(u32 id) { return spec_id(only_scalar(id)); }
  ir::SpecId spec_id(ConstantScalar& scalar);

 private:
  ConstantScalar& only_scalar(u32 id);
  void add_scalar(Instruction instruction, const TypeInfo& type);
  void add_zeros(const TypeInfo& type);
  void add_composite(Instruction instruction, const TypeInfo& type);
  void add_copy(u32 id, u32 first, u32 count);
  void add_expression(Instruction instruction, const TypeInfo& type);
  void add_alu(Instruction instruction, const TypeInfo& type);
  ir::SpecId operation(ir::Op op, ir::Type type, std::array<ir::SpecId, 3> args);

  Index& index_;
  Types& types_;
  ir::Module& module_;
  std::vector<ConstantScalar> scalars_;
};

/// The part of `composite` that literal `indices` name.
TypeInfo::Field part_at(const TypeInfo& composite, std::span<const u32> indices);

/// The ids from which `in` makes a composite of `type`, which are checked. A vector's may be shorter vectors.
std::vector<u32> parts_of(Index& index, const Types& types, const TypeInfo& type, Instruction in);

/// Refuses an OpVectorShuffle whose types or components do not fit.
void check_shuffle(const TypeInfo& result, const TypeInfo& first, const TypeInfo& second,
                   std::span<const u32> components);

}  // namespace weft::spirv
