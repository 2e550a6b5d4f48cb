// Built-in inputs, subgroup ops, and the ops of single stages.
#include "spirv/writer/function_writer.h"

namespace weft::spirv {

u32 FunctionWriter::write_invocation(const ir::Inst& inst) {
  if (const u32 number = opcode_for(kBuiltInRows, inst.op)) return write_built_in(inst, number);
  if (opcode_for(kSubgroupRows, inst.op) != 0) return write_subgroup(inst);
  if (ir::info(inst.op).imm == ir::Imm::Reduction) return write_reduction(inst);
  if (const u32 instruction = opcode_for(kInterpolationRows, inst.op)) return write_interpolation(inst, instruction);
  switch (inst.op) {
    case ir::Op::EmitVertex:
    case ir::Op::EndPrimitive: write_geometry_op(inst); return 0;
    case ir::Op::Elect: return emit(spv::OpGroupNonUniformElect, type_of(inst.type), {scope(ir::Scope::Subgroup)});
    case ir::Op::Ddx:
      return with_precision(emit(spv::OpDPdx + 3 * inst.imm, type_of(inst.type), {id(inst.operand())}), inst);
    case ir::Op::Ddy:
      return with_precision(emit(spv::OpDPdy + 3 * inst.imm, type_of(inst.type), {id(inst.operand())}), inst);
    case ir::Op::IsHelper: return emit(spv::OpIsHelperInvocationEXT, type_of(inst.type), {});
    case ir::Op::Demote: code_.add(spv::OpDemoteToHelperInvocation); return 0;
    case ir::Op::Kill: {
      const bool terminates = out_.preamble.version >= 0x10600 || out_.has_extension("SPV_KHR_terminate_invocation");
      code_.add(terminates ? spv::OpTerminateInvocation : spv::OpKill);
      return block_ = 0;
    }
    default: refuse(inst);
  }
}

u32 FunctionWriter::write_built_in(const ir::Inst& inst, u32 number) {
  const bool has_axes = ir::info(inst.op).imm == ir::Imm::Number;
  u32 input = declarations_.built_in(number, out_.vector_type(word_type(), has_axes ? 3 : 1));
  if (has_axes)
    input =
        emit(spv::OpAccessChain, out_.pointer_type(spv::StorageClassInput, word_type()), {input, out_.word(inst.imm)});
  return emit(spv::OpLoad, word_type(), {input});
}

u32 FunctionWriter::write_interpolation(const ir::Inst& inst, u32 instruction) {
  std::vector<u32> position;  // a sample's number, or the two parts of an offset
  for (const ir::Value part : inst.args.subspan(1)) position.push_back(id(part));
  std::vector<u32> operands{pointer(inst.ref())};
  if (!position.empty()) operands.push_back(vector_of(type_of(ir::Type::F32), position));
  return from_stored_form(glsl(instruction, pointees_[inst.ref()].type, operands), inst.type, false);
}

// The plain forms are only for a shader with one stream.
void FunctionWriter::write_geometry_op(const ir::Inst& inst) {
  const bool emits = inst.op == ir::Op::EmitVertex;
  if (!out_.has(spv::CapabilityGeometryStreams)) return code_.add(emits ? spv::OpEmitVertex : spv::OpEndPrimitive);
  code_.add(emits ? spv::OpEmitStreamVertex : spv::OpEndStreamPrimitive, {out_.word(inst.imm)});
}

u32 FunctionWriter::write_subgroup(const ir::Inst& inst) {
  const bool is_vote = inst.op == ir::Op::VoteAll || inst.op == ir::Op::VoteAny || inst.op == ir::Op::VoteEqual;
  // A module may have both forms. The older takes any lane to broadcast from, but votes only on booleans.
  const bool is_old = is_vote ? out_.has(spv::CapabilitySubgroupVoteKHR) && f_.type(inst.operand()) == ir::Type::Bool
                              : out_.has(spv::CapabilitySubgroupBallotKHR);
  const u32 old_opcode = is_old ? opcode_for(kOldSubgroupRows, inst.op) : 0;
  const u32 opcode = old_opcode != 0 ? old_opcode : opcode_for(kSubgroupRows, inst.op);
  std::vector<u32> operands;
  if (old_opcode == 0) operands.push_back(scope(ir::Scope::Subgroup));
  for (const ir::Value arg : inst.args) operands.push_back(id(arg));
  if (inst.op == ir::Op::QuadSwap) operands.push_back(out_.word(inst.imm - 1));
  if (inst.op == ir::Op::Rotate && inst.imm != 0) operands.push_back(out_.word(inst.imm));
  if (inst.op != ir::Op::Ballot) return emit(opcode, type_of(inst.type), operands);

  // The words of one ballot come one after another.
  if (last_ballot_.vote != inst.operand() || last_ballot_.block != block_)
    last_ballot_ = {inst.operand(), block_, emit(opcode, out_.vector_type(word_type(), 4), operands)};
  return extract(word_type(), last_ballot_.id, inst.imm);
}

u32 FunctionWriter::write_reduction(const ir::Inst& inst) {
  constexpr size_t kLogicalRowCount = 3;
  const auto reduction = inst.as<ir::Reduction>();
  if (out_.has(kCapabilityQuadControlKHR) && inst.type == ir::Type::Bool && reduction.cluster == 4 &&
      reduction.op != ir::Op::Ixor)
    return emit(reduction.op == ir::Op::Iand ? kOpGroupNonUniformQuadAllKHR : kOpGroupNonUniformQuadAnyKHR,
                type_of(inst.type), {id(inst.operand())});
  const std::span<const OpcodeRow> rows = kReductionRows;
  const u32 opcode = opcode_for(inst.type == ir::Type::Bool ? rows.last(kLogicalRowCount) : rows, reduction.op);
  if (opcode == 0) refuse(inst);
  u32 operation = reduction.cluster != 0 ? spv::GroupOperationClusteredReduce : spv::GroupOperationReduce;
  if (inst.op == ir::Op::InclusiveScan) operation = spv::GroupOperationInclusiveScan;
  if (inst.op == ir::Op::ExclusiveScan) operation = spv::GroupOperationExclusiveScan;
  std::vector<u32> operands{scope(ir::Scope::Subgroup), operation, id(inst.operand())};
  if (reduction.cluster != 0) operands.push_back(out_.word(reduction.cluster));
  return emit(opcode, type_of(inst.type), operands);
}

}  // namespace weft::spirv
