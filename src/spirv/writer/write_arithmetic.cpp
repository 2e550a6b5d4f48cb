// ALU ops.
#include "spirv/function/fast_math.h"
#include "spirv/writer/function_writer.h"

namespace weft::spirv {
namespace {

/// Whether the low bits of an integer result depend only on those of the operands, as their own signs extend them.
bool can_be_relaxed(ir::Op op) {
  using enum ir::Op;
  return op == Iadd || op == Isub || op == Imul || op == Ineg || op == Iand || op == Ior || op == Ixor || op == Inot ||
         op == Ishl || op == Ishr || op == Idiv || op == Irem || op == Imod || op == F2i;
}

}  // namespace

u32 FunctionWriter::write_alu(ir::Value value) {
  const ir::Inst& inst = f_[value];
  const ir::Type source = f_.type(inst.operand());
  switch (inst.op) {
    case ir::Op::U2u:
    case ir::Op::I2i:
    case ir::Op::F2f: return write_conversion(inst);
    case ir::Op::Bitcast: return write_bitcast(inst);
    case ir::Op::Bcsel:
      return inst.type == ir::Type::F32 ? with_precision(write_select(value), inst) : write_select(value);
    case ir::Op::Pack64: {
      const u32 words = vector_of(word_type(), {id(inst.left()), id(inst.right())});
      const bool is_words = inst.type == ir::Type::I64 && !out_.is_native(inst.type);
      return is_words ? words : emit(spv::OpBitcast, type_of(value), {words});
    }
    case ir::Op::Unpack64X:
    case ir::Op::Unpack64Y: {
      u32 words = id(inst.operand());
      if (out_.is_native(source)) words = emit(spv::OpBitcast, out_.vector_type(word_type(), 2), {words});
      return extract(word_type(), words, inst.op == ir::Op::Unpack64Y);
    }
    default: break;
  }
  if (!out_.is_native(source) || !out_.is_native(inst.type)) refuse(inst);
  u32 result = write_compound(value);
  if (result == 0) result = write_plain_alu(inst);
  return inst.type == ir::Type::F32 ? with_precision(result, inst) : result;
}

u32 FunctionWriter::write_plain_alu(const ir::Inst& inst) {
  std::array<u32, 4> ids{};
  for (size_t i = 0; i < inst.args.size(); ++i) ids[i] = id(inst.args[i]);
  const Words operands = std::span<const u32>(ids).first(inst.args.size());
  const u32 opcode = alu_opcode(inst.op, f_.source_type(inst.args));
  const u32 instruction = opcode != 0 ? 0 : opcode_for(kGlslRows, inst.op);
  if (opcode == 0 && instruction == 0) refuse(inst);
  if (opcode == 0) return with_float_flags(glsl(instruction, type_of(inst.type), operands), inst);
  if (inst.type != ir::Type::I32 || (inst.flags & ir::kRelaxed) == 0 || !can_be_relaxed(inst.op))
    return with_float_flags(emit(opcode, type_of(inst.type), operands), inst);
  // It is the result's type that says how a relaxed integer is widened again.
  const bool is_signed = (inst.flags & ir::kRelaxedSigned) != 0;
  return from_stored_form(out_.relax(emit(opcode, out_.scalar_type(inst.type, is_signed), operands)), inst.type,
                          is_signed);
}

// Rules may have joined ops that allowed different liberties, so each op says what it allows.
u32 FunctionWriter::with_float_flags(u32 result, const ir::Inst& inst) {
  if (!ir::is_float(inst.type) && !ir::is_float(f_.type(inst.operand()))) return result;
  if (out_.has(kCapabilityFloatControls2)) {
    out_.decorate(result, {spv::DecorationFPFastMathMode, fast_math_of(inst.flags)});
  } else if ((inst.flags & ir::kPrecise) != 0 && ir::is_float(inst.type) && !is_conversion(inst.op)) {
    out_.decorate(result, {spv::DecorationNoContraction});
  }
  return result;
}

/// Writes an op that is not one instruction on its own operands, or gives 0.
u32 FunctionWriter::write_compound(ir::Value value) {
  const ir::Inst& inst = f_[value];
  const u32 type = type_of(value);
  const auto arg = [&](size_t at) { return id(inst.args[at]); };
  const auto real = [&](double number) { return constant(inst.type, ir::float_bits(inst.type, number)); };
  const auto signed_word = [&] { return out_.scalar_type(ir::Type::I32, true); };
  switch (inst.op) {
    case ir::Op::UaddCarry: return write_second_half(spv::OpIAddCarry, inst);
    case ir::Op::UsubBorrow: return write_second_half(spv::OpISubBorrow, inst);
    case ir::Op::UmulHigh: return write_second_half(spv::OpUMulExtended, inst);
    case ir::Op::ImulHigh: return write_second_half(spv::OpSMulExtended, inst);
    case ir::Op::Sdot4x8: return write_dot_of_bytes(spv::OpSDot, inst);
    case ir::Op::Udot4x8: return write_dot_of_bytes(spv::OpUDot, inst);
    case ir::Op::Sudot4x8: return write_dot_of_bytes(spv::OpSUDot, inst);
    case ir::Op::B2i: return emit(spv::OpSelect, type, {arg(0), constant(inst.type, 1), constant(inst.type, 0)});
    case ir::Op::B2f: return emit(spv::OpSelect, type, {arg(0), real(1), real(0)});
    case ir::Op::Fsat: return with_float_flags(glsl(GLSLstd450NClamp, type, {arg(0), real(0), real(1)}), inst);
    case ir::Op::Ldexp: return glsl(GLSLstd450Ldexp, type, {arg(0), stored_form(inst.right(), true)});
    case ir::Op::PackHalf:
      return glsl(GLSLstd450PackHalf2x16, type,
                  {vector_of(type_of(inst.operand()), {arg(0), constant(ir::Type::F32, 0)})});
    case ir::Op::UnpackHalf:
      return extract(type, glsl(GLSLstd450UnpackHalf2x16, out_.vector_type(type, 2), {arg(0)}), 0);
    case ir::Op::FrexpSig:
    case ir::Op::FrexpExp: {
      const u32 both =
          glsl(GLSLstd450FrexpStruct, out_.type(spv::OpTypeStruct, {type_of(inst.operand()), signed_word()}), {arg(0)});
      if (inst.op == ir::Op::FrexpSig) return extract(type, both, 0);
      return from_stored_form(extract(signed_word(), both, 1), inst.type, true);
    }
    // GPU compilers fold `x != x` away, but keep a test for NaN that is asked for by name.
    case ir::Op::Fneu:
    case ir::Op::Feq:
      if (inst.left() != inst.right()) return 0;
      [[fallthrough]];
    case ir::Op::Ford:
    case ir::Op::Funord: {
      const auto is_nan = [&](size_t at) { return with_float_flags(emit(spv::OpIsNan, type, {arg(at)}), inst); };
      u32 has_nan = is_nan(0);
      if (inst.left() != inst.right()) has_nan = emit(spv::OpLogicalOr, type, {has_nan, is_nan(1)});
      return inst.op == ir::Op::Fneu || inst.op == ir::Op::Funord ? has_nan : emit(spv::OpLogicalNot, type, {has_nan});
    }
    default: return 0;
  }
}

u32 FunctionWriter::write_second_half(u32 opcode, const ir::Inst& inst) {
  const u32 type = type_of(inst.type);
  return extract(type, emit(opcode, out_.type(spv::OpTypeStruct, {type, type}), {id(inst.left()), id(inst.right())}),
                 1);
}

u32 FunctionWriter::write_dot_of_bytes(u32 opcode, const ir::Inst& inst) {
  std::array words{id(inst.left()), id(inst.right())};
  if (out_.has(spv::CapabilityDotProductInput4x8BitPacked))
    return emit(opcode, word_type(), words, {spv::PackedVectorFormatPackedVectorFormat4x8Bit});
  for (u32& word : words) word = emit(spv::OpBitcast, out_.vector_type(out_.scalar_type(ir::Type::I8), 4), {word});
  return emit(opcode, word_type(), words);
}

u32 FunctionWriter::write_select(ir::Value value) {
  const ir::Inst& inst = f_[value];
  u32 condition = id(inst.condition());
  if (inst.type == ir::Type::I64 && !out_.is_native(inst.type))
    condition = vector_of(type_of(ir::Type::Bool), {condition, condition});
  return emit(spv::OpSelect, type_of(value), {condition, id_as(inst.if_true(), value), id_as(inst.if_false(), value)});
}

}  // namespace weft::spirv
