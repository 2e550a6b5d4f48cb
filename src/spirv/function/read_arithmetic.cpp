// Arithmetic, comparisons and conversions, one component at a time.
#include <algorithm>

#include "spirv/function/fast_math.h"
#include "spirv/function/function_reader.h"

namespace weft::spirv {
namespace {

/// The reciprocal of a power of two, where both are normal: multiplying by it gives the quotient's very bits.
std::optional<double> exact_reciprocal(u64 bits) {
  const u64 exponent = bits >> 23 & 0xff;
  if ((bits & 0x7fffff) != 0 || exponent == 0 || exponent >= 254) return std::nullopt;
  return 1 / ir::float_value(ir::Type::F32, bits);
}

bool preserves_subnormal_floats(const ir::Module& module) {
  const std::vector<ir::Decoration>& modes = module.preamble.execution_modes;
  return std::find(modes.begin(), modes.end(), ir::Decoration{spv::ExecutionModeDenormPreserve, 32}) != modes.end();
}

// GLSL lets an exponent below -126 give zero, and shaders written for GPUs count on that when the result underflows.
ir::Value flushing_ldexp(ir::Builder& b, ir::Value x, ir::Value exponent) {
  const ir::Value exact = b.alu(ir::Op::Ldexp, {x, exponent});
  const ir::Value is_tiny = b.alu(ir::Op::Flt, {b.alu(ir::Op::Fabs, {exact}), b.real(ir::Type::F32, 0x1p-126)});
  const ir::Value flushes = b.alu(ir::Op::Iand, {is_tiny, b.alu(ir::Op::Ilt, {exponent, b.word(-126)})});
  return b.alu(ir::Op::Bcsel, {flushes, b.alu(ir::Op::Fmul, {exact, b.real(ir::Type::F32, 0)}), exact});
}

ir::Value reinterpret(ir::Builder& b, ir::Value value, ir::Type type) {
  return b.type(value) == type ? value : b.alu(ir::Op::Bitcast, type, {value});
}

/// Part `at` of `whole`, counting from its low bits.
ir::Value narrow_part(ir::Builder& b, ir::Value whole, ir::Type type, u32 at) {
  u32 shift = at * ir::bit_width(type);
  if (ir::bit_width(b.type(whole)) == 64) {
    whole = b.alu(shift < 32 ? ir::Op::Unpack64X : ir::Op::Unpack64Y, {whole});
    shift %= 32;
  }
  ir::Value bits = reinterpret(b, whole, ir::int_type(ir::bit_width(b.type(whole))));
  if (shift != 0) bits = b.alu(ir::Op::Ushr, {bits, b.word(shift)});
  const ir::Type narrow = ir::int_type(ir::bit_width(type));
  return reinterpret(b, b.type(bits) == narrow ? bits : b.alu(ir::Op::U2u, narrow, {bits}), type);
}

ir::Value join_parts(ir::Builder& b, Values parts, ir::Type type) {
  if (parts.size() == 1) return reinterpret(b, parts[0], type);
  if (ir::bit_width(type) == 64) {
    const size_t half = parts.size() / 2;
    const ir::Value low = join_parts(b, parts.first(half), ir::Type::I32);
    return b.alu(ir::Op::Pack64, type, {low, join_parts(b, parts.subspan(half), ir::Type::I32)});
  }
  const u32 width = ir::bit_width(b.type(parts[0]));
  ir::Value joined;
  for (u32 i = 0; i < parts.size(); ++i) {
    const ir::Value part =
        b.alu(ir::Op::U2u, ir::int_type(ir::bit_width(type)), {reinterpret(b, parts[i], ir::int_type(width))});
    joined = i == 0 ? part : b.alu(ir::Op::Ior, {joined, b.alu(ir::Op::Ishl, {part, b.word(i * width)})});
  }
  return reinterpret(b, joined, type);
}

// Equal floats differ at most in the sign of a zero.
ir::Value extreme_with_ordered_zeros(ir::Builder& b, ir::Op op, ir::Value x, ir::Value y) {
  using ir::Op;
  const ir::Type real = b.type(x), whole = ir::int_type(ir::bit_width(real));
  const auto is_never_zero = [&](ir::Value value) {
    return (b.function().constant(value).value_or(0) << (65 - ir::bit_width(real))) != 0;
  };
  const ir::Value extreme = b.alu(op, {x, y});
  if (is_never_zero(x) || is_never_zero(y)) return extreme;
  const ir::Value x_bits = b.alu(Op::Bitcast, whole, {x}), y_bits = b.alu(Op::Bitcast, whole, {y});
  const ir::Value merged = b.alu(Op::Bitcast, real, {b.alu(op == Op::Fmin ? Op::Ior : Op::Iand, {x_bits, y_bits})});
  return b.alu(Op::Bcsel, real, {b.alu(Op::Feq, ir::Type::Bool, {x, y}), merged, extreme});
}

}  // namespace

bool FunctionReader::read_arithmetic(Instruction in) {
  if (const OpcodeRow* const row = alu_row(in.opcode())) {
    read_alu(in, *row, 3);
    return true;
  }
  switch (in.opcode()) {
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar: read_scaling(in); break;
    case spv::OpIAddCarry: read_wide(in, ir::Op::Iadd, ir::Op::UaddCarry); break;
    case spv::OpISubBorrow: read_wide(in, ir::Op::Isub, ir::Op::UsubBorrow); break;
    case spv::OpUMulExtended: read_wide(in, ir::Op::Imul, ir::Op::UmulHigh); break;
    case spv::OpSMulExtended: read_wide(in, ir::Op::Imul, ir::Op::ImulHigh); break;
    case spv::OpAny:
    case spv::OpAll: read_any_or_all(in); break;
    case spv::OpBitcast: read_bitcast(in); break;
    case spv::OpConvertUToPtr:
    case spv::OpConvertPtrToU: {
      const Operand from = operand(in[3]);
      require(from.type.is_scalar() || from.type.is_address(), "a pointer is converted to or from a vector");
      ir::Value value = from[0];
      const std::array values{alu(ir::Op::U2u, result_type(in).scalar, {&value, 1}), b_.word(0)};
      define_checked(in, Values(values).first(1 + result_type(in).carries_layout));
      break;
    }
    default: return false;
  }
  return true;
}

ir::Flags FunctionReader::precision_of(Instruction in) {
  if (!globals_.options.is_for_gpu || index_.decoration(index_[in[2]], spv::DecorationRelaxedPrecision) == nullptr)
    return 0;
  const TypeInfo& type = result_type(in);
  if (ir::bit_width(type.scalar) != 32) return 0;
  return type.is_signed ? ir::kRelaxed | ir::kRelaxedSigned : ir::kRelaxed;
}

void FunctionReader::set_float_flags(Instruction in, ir::Type type) {
  b_.float_flags = globals_.default_flags(type);
  bool is_precise = false;
  index_.for_each_annotation(index_[in[2]], [&](const Annotation& annotation) {
    if (annotation.decoration == spv::DecorationFPFastMathMode)
      b_.float_flags = flags_of_fast_math(annotation.literal());
    is_precise |= annotation.decoration == spv::DecorationNoContraction;
  });
  if (is_precise) b_.float_flags = ir::kPrecise;
  // Rules that take a liberty look at a value's other uses. A GPU's own compiler takes them unless told `Invariant`.
  if (globals_.gives_position() && (globals_.options.fuses || index_.has_invariant_outputs))
    b_.float_flags &= ~ir::kAllLiberties;
}

void FunctionReader::read_alu(Instruction in, const OpcodeRow& row, u32 first_operand) {
  const TypeInfo& type = result_type(in);
  const std::string_view letters = ir::info(row.op).operands();
  require(type.is_scalar_or_vector(), "arithmetic gives something other than a scalar or a vector");
  std::array<Values, 4> operands;
  for (u32 k = 0; k < letters.size(); ++k) {
    const Operand value = operand(in[first_operand + k]);
    require(
        value.type.is_scalar_or_vector() && (value.size() == type.count || (letters[k] == 'w' && value.size() == 1)),
        "an operand does not have the result's number of components");
    operands[k] = value.values;
  }
  if (row.swaps) std::swap(operands[0], operands[1]);
  const ir::Type source = b_.type(operands[0][0]);
  if (ir::is_float(source) || ir::is_float(type.scalar))
    set_float_flags(in, ir::is_float(source) ? source : type.scalar);
  const u32 product = row.op == ir::Op::Fadd || row.op == ir::Op::Fsub ? fusable_operand(in) : kNone;
  b_.float_flags |= precision_of(in);
  const Annotation* const rounding =
      is_conversion(row.op) ? index_.decoration(index_[in[2]], spv::DecorationFPRoundingMode) : nullptr;
  // Of two zeros, FMin and FMax give the first and the IR's ops the second. It is a constant second that is quick.
  const bool is_extreme = first_operand == 5 && (in[4] == GLSLstd450FMin || in[4] == GLSLstd450FMax);

  const std::span<ir::Value> values = allocate(type.count);
  for (u32 i = 0; i < values.size(); ++i) {
    std::array<ir::Value, 4> args;
    for (u32 k = 0; k < letters.size(); ++k) args[k] = operands[k][operands[k].size() == 1 ? 0 : i];
    if (is_extreme && b_.function().constant(args.front())) std::swap(args.front(), args.at(1));
    const std::span<ir::Value> given = std::span(args).first(letters.size());
    values[i] = product != kNone      ? fused(row.op, type.scalar, {given.front(), given.back()}, product)
                : rounding != nullptr ? rounded(row.op, type.scalar, given.front(), rounding->literal())
                                      : alu(row.op, type.scalar, given);
  }
  define(in, values);
}

// SPIR-V lets counts and bit positions have any width, where the IR's are words.
ir::Value FunctionReader::alu(ir::Op op, ir::Type type, std::span<ir::Value> args) {
  const ir::OpInfo& info = ir::info(op);
  if (info.result() == 'w' && type != ir::Type::I32) {
    ir::Value position = alu(op, ir::Type::I32, args);
    return alu(ir::Op::I2i, type, {&position, 1});
  }
  std::array<ir::Type, 4> types{};
  for (size_t k = 0; k < args.size(); ++k) {
    if (op == ir::Op::Ldexp && k == 1 && b_.type(args[k]) == ir::Type::I64) {
      const ir::Value most = b_.constant(ir::Type::I64, 1 << 30);
      args[k] = b_.alu(ir::Op::Imax, {b_.alu(ir::Op::Imin, {args[k], most}), b_.alu(ir::Op::Ineg, {most})});
    }
    if (info.operands()[k] == 'w') args[k] = word(args[k], op == ir::Op::Ldexp);
    types[k] = b_.type(args[k]);
  }
  require_signature(op, type, std::span(types).first(args.size()));

  if (is_conversion(op) && types[0] == type) return args[0];
  if (op == ir::Op::Fdiv && type == ir::Type::F32 && (b_.float_flags & ir::kPrecise) == 0)
    if (const std::optional<double> factor = exact_reciprocal(b_.function().constant(args[1]).value_or(0)))
      return b_.alu(ir::Op::Fmul, {args[0], b_.real(type, *factor)});
  const bool takes_liberties = globals_.options.fuses && (b_.float_flags & ir::kPrecise) == 0;
  if (op == ir::Op::Ldexp && type == ir::Type::F32 && takes_liberties && !preserves_subnormal_floats(globals_.module))
    return flushing_ldexp(b_, args[0], args[1]);
  if ((op == ir::Op::Fmin || op == ir::Op::Fmax) && globals_.orders_zeros() &&
      (b_.float_flags & ir::kNoSignedZero) == 0)
    return extreme_with_ordered_zeros(b_, op, args[0], args[1]);
  return b_.alu(op, type, Values(args));
}

// A product that has another use stays rounded, or `t - floor(t)` could leave [0, 1). A position must not depend on
// such uses, so its stages fuse only within one instruction, such as a dot or a matrix product.
u32 FunctionReader::fusable_operand(Instruction sum) {
  if (!globals_.options.fuses || globals_.gives_position() || (b_.float_flags & ir::kPrecise) != 0 ||
      result_type(sum).scalar == ir::Type::F16)
    return kNone;
  for (u32 k = 0; k < 2; ++k) {
    const Definition& term = index_[sum[3 + k]];
    const bool is_product = term.opcode() == spv::OpFMul || term.opcode() == spv::OpVectorTimesScalar;
    if (is_product && binding(term).use_count == 1) return k;
  }
  return kNone;
}

ir::Value FunctionReader::fused(ir::Op op, ir::Type type, std::array<ir::Value, 2> terms, u32 product) {
  const ir::Inst& multiply = b_[terms[product]];
  ir::Value addend = terms[1 - product];
  if (multiply.op != ir::Op::Fmul || (multiply.flags & ir::kPrecise) != 0 || multiply.type != type ||
      b_.type(addend) != type)
    return alu(op, type, terms);
  std::array<ir::Value, 2> factors{multiply.left(), multiply.right()};
  if (op == ir::Op::Fsub) {
    // A constant factor is the second, and negating it is free.
    ir::Value& negated = product == 0 ? addend : factors[1];
    negated = b_.alu(ir::Op::Fneg, {negated});
  }
  return b_.alu(ir::Op::Ffma, {factors[0], factors[1], addend});
}

ir::Value FunctionReader::rounded(ir::Op op, ir::Type type, ir::Value value, u32 mode) {
  require(mode <= spv::FPRoundingModeRTN, "there is no such rounding mode");
  const ir::Type source = b_.type(value);
  require_signature(op, type, {&source, 1});
  if (op == ir::Op::F2f && ir::bit_width(type) < ir::bit_width(source))
    return b_.emit(ir::Op::F2fRounded, type, {value}, mode);
  if (op != ir::Op::F2f && mode != (ir::is_float(type) ? spv::FPRoundingModeRTE : spv::FPRoundingModeRTZ))
    fail_unsupported("a rounding mode on a conversion to or from an integer is not supported");
  return alu(op, type, {&value, 1});
}

void FunctionReader::read_scaling(Instruction in) {
  const TypeInfo& type = result_type(in);
  const Operand scaled = operand(in[3]);
  const ir::Value factor = scalar(in[4], 'f');
  types_.require_same(type, scaled.type);
  require(type.scalar == b_.type(factor), "a factor is not of the type of what it scales");
  set_float_flags(in, type.scalar);
  b_.float_flags |= precision_of(in);
  const std::span<ir::Value> values = allocate(type.count);
  for (size_t i = 0; i < values.size(); ++i) values[i] = b_.alu(ir::Op::Fmul, {scaled[i], factor});
  define(in, values);
}

void FunctionReader::read_wide(Instruction in, ir::Op low, ir::Op high) {
  const Operand a = operand(in[3]);
  const Operand b = operand(in[4]);
  types_.require_same(a.type, b.type);
  require(a.type.is_scalar_or_vector() && ir::is_int(a.type.scalar), "an operand should be of integers");
  const std::span<ir::Value> values = allocate(2 * a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    values[i] = b_.alu(low, {a[i], b[i]});
    values[a.size() + i] = b_.alu(high, {a[i], b[i]});
  }
  define_checked(in, Values(values));
}

void FunctionReader::read_any_or_all(Instruction in) {
  const Operand vector = operand(in[3]);
  require(vector.type.scalar == ir::Type::Bool, "an operand should be of booleans");
  ir::Value result = vector[0];
  for (const ir::Value value : vector.values.subspan(1))
    result = b_.alu(in.opcode() == spv::OpAny ? ir::Op::Ior : ir::Op::Iand, {result, value});
  define_checked(in, {result});
}

void FunctionReader::read_bitcast(Instruction in) {
  const TypeInfo& type = result_type(in);
  const Operand source = operand(in[3]);
  // An address that is cast leaves its matrix's layout behind.
  const Values from = source.values.first(source.size() - source.type.carries_layout);
  const u32 count = type.count - type.carries_layout;
  require(ir::fits('n', type.scalar) && ir::fits('n', source.type.scalar) &&
              count * ir::bit_width(type.scalar) == from.size() * ir::bit_width(source.type.scalar),
          "a bitcast is not between numbers of one total width");
  const std::span<ir::Value> values = allocate(type.count);
  const size_t joined = from.size() / count;
  const size_t split = count / from.size();
  for (u32 i = 0; i < count; ++i)
    values[i] = joined != 0 ? join_parts(b_, from.subspan(i * joined, joined), type.scalar)
                            : narrow_part(b_, from[i / split], type.scalar, i % split);
  if (type.carries_layout) values.back() = b_.word(0);
  define(in, values);
}

}  // namespace weft::spirv
