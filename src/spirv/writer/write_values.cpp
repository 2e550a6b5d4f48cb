// The forms in which values are held, and conversions between them.
#include "spirv/writer/function_writer.h"

namespace weft::spirv {
namespace {

bool is_resizing(ir::Op op) { return op == ir::Op::U2u || op == ir::Op::I2i || op == ir::Op::F2f; }
ir::Type widened(ir::Type type) { return ir::is_float(type) ? ir::Type::F32 : ir::Type::I32; }
/// Whether a deferred value is made in its narrow SPIR-V type. A module need not have the narrow integers at all.
bool has_own_type(const ir::Inst& inst) {
  return inst.op == ir::Op::Load || inst.op == ir::Op::F2f || inst.op == ir::Op::F2fRounded;
}

}  // namespace

u32 FunctionWriter::type_of(ir::Type type) {
  if (type == ir::Type::Ref) fail_unsupported("a pointer or an image that passes between functions cannot be written");
  if (is_held_wider(type)) return out_.scalar_type(widened(type));
  return type == ir::Type::I64 && !out_.is_native(type) ? out_.vector_type(word_type(), 2) : out_.scalar_type(type);
}

u32 FunctionWriter::type_of(ir::Value value) {
  if (f_.type(value) != ir::Type::Ref) return type_of(f_.type(value));
  const Pointee& pointee = pointees_.grow_to(value);
  if (pointee.storage == kNone) fail_unsupported("a variable pointer that is only ever null cannot be written");
  return out_.pointer_type(pointee.storage, pointee.type);
}

u32 FunctionWriter::constant(ir::Type type, u64 bits) {
  if (out_.is_native(type) || type == ir::Type::F64) return out_.literal(type, bits);
  if (type == ir::Type::I64)
    return out_.constant(spv::OpConstantComposite, type_of(type), {out_.word(bits), out_.word(bits >> 32)});
  if (ir::is_int(type)) return out_.word(bits);
  return out_.literal(ir::Type::F32, ir::float_bits(ir::Type::F32, ir::float_value(type, bits)));
}

bool FunctionWriter::is_deferred(ir::Value value) const {
  return is_held_wider(f_.type(value)) && (has_own_type(f_[value]) || is_resizing(f_[value].op));
}

u32 FunctionWriter::id(ir::Value value) {
  const ir::Inst& inst = f_[value];
  if (inst.type == ir::Type::Ref) return pointer(value);
  if (is_component(value)) return component_id(value);
  if (is_deferred(value)) {
    if (has_own_type(inst)) return resized(value, widened(inst.type), false);
    const u32 wide = resized(inst.operand(), ir::Type::I32, inst.op == ir::Op::I2i);
    return emit(spv::OpBitwiseAnd, word_type(), {wide, out_.word(ir::all_ones(inst.type))});
  }
  if (inst.op == ir::Op::F2fRounded) return write_rounded(inst);
  if (ids_[value] != 0) return ids_[value];
  return ids_[value] =
             inst.op == ir::Op::Const ? constant(inst.type, inst.imm) : out_.constant(spv::OpUndef, type_of(value));
}

u32 FunctionWriter::id_as(ir::Value value, ir::Value like) {
  const ir::Inst& inst = f_[value];
  if (inst.type != ir::Type::Ref) return id(value);
  if (inst.op == ir::Op::Undef) return out_.constant(spv::OpUndef, type_of(like));
  if (is_null(value) && pointees_.grow_to(like).storage != spv::StorageClassPhysicalStorageBuffer)
    return out_.constant(spv::OpConstantNull, type_of(like));
  return id(value);
}

/// `value` as SPIR-V's own type of another width, which need not be native. Only a narrower one may be signed.
u32 FunctionWriter::resized(ir::Value value, ir::Type type, bool extends_sign, bool is_signed) {
  const ir::Inst& inst = f_[value];
  ir::Type held = inst.type;
  u32 source = 0;
  if (is_deferred(value) && has_own_type(inst)) {
    source = inst.op == ir::Op::Load ? ids_[value] : stored_form(value, false);
  } else if (is_held_wider(held)) {
    source = id(value);
    if (extends_sign)
      source = emit(spv::OpBitFieldSExtract, word_type(), {source, out_.word(0), out_.word(ir::bit_width(held))});
    held = widened(held);
  } else if (held == ir::Type::I64 && !out_.is_native(held)) {
    source = extract(word_type(), id(value), 0);
    held = ir::Type::I32;
  } else {
    source = id(value);
  }
  if (held == type) return source;
  const u32 result_type = out_.scalar_type(type, is_signed);
  if (ir::is_float(type)) return emit(spv::OpFConvert, result_type, {source});
  // OpUConvert gives only unsigned types, and in narrowing the two agree.
  return emit(extends_sign || is_signed ? spv::OpSConvert : spv::OpUConvert, result_type, {source});
}

/// `value` with the SPIR-V type that it has in memory.
u32 FunctionWriter::stored_form(ir::Value value, bool is_signed) {
  const ir::Inst& inst = f_[value];
  if (inst.op == ir::Op::F2fRounded) return write_rounded(inst);
  const u32 type = out_.scalar_type(inst.type, is_signed);
  if (!is_held_wider(inst.type)) {
    if (!is_signed) return id(value);
    if (inst.op == ir::Op::Spec) return declarations_.signed_spec_value(ir::SpecId(inst.imm));
    return inst.op == ir::Op::Const ? out_.literal(inst.type, inst.imm, true) : emit(spv::OpBitcast, type, {id(value)});
  }
  if (inst.op == ir::Op::Load && pointees_[inst.ref()].is_signed == is_signed) return ids_[value];
  if (is_resizing(inst.op)) {
    const bool widens = ir::bit_width(f_.type(inst.operand())) < ir::bit_width(inst.type);
    if (!widens) return resized(inst.operand(), inst.type, false, is_signed);
    const u32 wide = resized(inst.operand(), ir::Type::I32, inst.op == ir::Op::I2i);
    return emit(is_signed ? spv::OpSConvert : spv::OpUConvert, type, {wide});
  }
  return emit(ir::is_float(inst.type) ? spv::OpFConvert
              : is_signed             ? spv::OpSConvert
                                      : spv::OpUConvert,
              type, {id(value)});
}

u32 FunctionWriter::from_stored_form(u32 loaded, ir::Type type, bool is_signed) {
  return is_signed && !is_held_wider(type) ? emit(spv::OpBitcast, type_of(type), {loaded}) : loaded;
}

u32 FunctionWriter::write_rounded(const ir::Inst& inst) {
  const u32 result = emit(spv::OpFConvert, out_.scalar_type(inst.type), {id(inst.operand())});
  out_.decorate(result, {spv::DecorationFPRoundingMode, static_cast<u32>(inst.imm)});
  return result;
}

u32 FunctionWriter::write_conversion(const ir::Inst& inst) {
  if (inst.type != ir::Type::I64 || out_.is_native(inst.type))
    return resized(inst.operand(), inst.type, inst.op == ir::Op::I2i);
  if (inst.op != ir::Op::U2u) refuse(inst);
  return vector_of(word_type(), {resized(inst.operand(), ir::Type::I32, false), out_.word(0)});
}

u32 FunctionWriter::write_bitcast(const ir::Inst& inst) {
  const ir::Value source = inst.operand();
  if (!is_held_wider(inst.type) && !is_held_wider(f_.type(source)))
    return emit(spv::OpBitcast, type_of(inst.type), {id(source)});

  // Between a half and its bits, by way of the word that two halves make.
  const bool has_halves = out_.is_native(ir::Type::F16);
  const u32 half = type_of(ir::Type::F16);
  const u32 pair = out_.vector_type(half, 2);
  if (inst.type == ir::Type::F16) {
    const u32 bits = resized(source, ir::Type::I32, false);
    return extract(half, has_halves ? emit(spv::OpBitcast, pair, {bits}) : glsl(GLSLstd450UnpackHalf2x16, pair, {bits}),
                   0);
  }
  const u32 halves = vector_of(half, {id(source), constant(ir::Type::F16, 0)});
  const u32 bits =
      has_halves ? emit(spv::OpBitcast, word_type(), {halves}) : glsl(GLSLstd450PackHalf2x16, word_type(), {halves});
  return is_held_wider(inst.type) ? bits : emit(spv::OpUConvert, type_of(inst.type), {bits});
}

}  // namespace weft::spirv
