// Extended instruction sets, and the core instructions that come from the library of built-ins.
#include <spirv/unified1/NonSemanticDebugPrintf.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "spirv/function/function_reader.h"

namespace weft::spirv {
namespace {

// `shapes` has a letter for each operand. The result's type is checked against what the built-in gives.
//
//   v  a float scalar or vector   3  a vector of three floats   2  two f32s   w  an i32
//   i  an integer one             m  a square matrix            4  four f32s  u  two i32s
//   =  like the first             s  one of the first's floats  d  an f64
struct LibraryRow {
  u32 opcode;
  builtins::Builtin builtin;
  std::string_view shapes;
};

constexpr LibraryRow kGlslLibraryRows[] = {
    {GLSLstd450Radians, builtins::radians, "v"},
    {GLSLstd450Degrees, builtins::degrees, "v"},
    {GLSLstd450FClamp, builtins::fclamp, "v=="},
    {GLSLstd450NClamp, builtins::fclamp, "v=="},
    {GLSLstd450SClamp, builtins::sclamp, "i=="},
    {GLSLstd450UClamp, builtins::uclamp, "i=="},
    {GLSLstd450FMix, builtins::mix, "v=="},
    {GLSLstd450Pow, builtins::pow, "v="},
    {GLSLstd450Step, builtins::step, "v="},
    {GLSLstd450SmoothStep, builtins::smoothstep, "v=="},
    {GLSLstd450ModfStruct, builtins::modf, "v"},
    {GLSLstd450Length, builtins::length, "v"},
    {GLSLstd450Distance, builtins::distance, "v="},
    {GLSLstd450Cross, builtins::cross, "3="},
    {GLSLstd450Normalize, builtins::normalize, "v"},
    {GLSLstd450FaceForward, builtins::face_forward, "v=="},
    {GLSLstd450Reflect, builtins::reflect, "v="},
    {GLSLstd450Refract, builtins::refract, "v=s"},
    {GLSLstd450Determinant, builtins::determinant, "m"},
    {GLSLstd450MatrixInverse, builtins::matrix_inverse, "m"},
    {GLSLstd450PackSnorm4x8, builtins::pack_snorm, "4"},
    {GLSLstd450PackUnorm4x8, builtins::pack_unorm, "4"},
    {GLSLstd450PackSnorm2x16, builtins::pack_snorm, "2"},
    {GLSLstd450PackUnorm2x16, builtins::pack_unorm, "2"},
    {GLSLstd450PackHalf2x16, builtins::pack_half_2x16, "2"},
    {GLSLstd450PackDouble2x32, builtins::pack_double_2x32, "u"},
    {GLSLstd450UnpackSnorm4x8, builtins::unpack_snorm_4x8, "w"},
    {GLSLstd450UnpackUnorm4x8, builtins::unpack_unorm_4x8, "w"},
    {GLSLstd450UnpackSnorm2x16, builtins::unpack_snorm_2x16, "w"},
    {GLSLstd450UnpackUnorm2x16, builtins::unpack_unorm_2x16, "w"},
    {GLSLstd450UnpackHalf2x16, builtins::unpack_half_2x16, "w"},
    {GLSLstd450UnpackDouble2x32, builtins::unpack_double_2x32, "d"},
};

bool has_shape(const TypeInfo& type, char shape, const TypeInfo& first) {
  const auto is = [&](ir::Type scalar, u32 count) {
    return type.is_scalar_or_vector() && type.scalar == scalar && type.count == count;
  };
  switch (shape) {
    case 'v': return type.is_scalar_or_vector() && ir::is_float(type.scalar);
    case 'i': return type.is_scalar_or_vector() && ir::is_int(type.scalar);
    case '=': return is(first.scalar, first.count);
    case 's': return is(first.scalar, 1);
    case 'm': return type.is(spv::OpTypeMatrix) && type.length == type.element->length;
    case '3': return ir::is_float(type.scalar) && is(type.scalar, 3);
    case '2': return is(ir::Type::F32, 2);
    case '4': return is(ir::Type::F32, 4);
    case 'w': return is(ir::Type::I32, 1);
    case 'u': return is(ir::Type::I32, 2);
    default: return is(ir::Type::F64, 1);
  }
}

}  // namespace

bool FunctionReader::read_library(Instruction in) {
  switch (in.opcode()) {
    case spv::OpExtInst: read_extended(in); break;
    case spv::OpDot: read_shaped(in, builtins::dot, "v=", 3); break;
    case spv::OpIsNan: read_shaped(in, builtins::is_nan, "v", 3); break;
    case spv::OpIsInf: read_shaped(in, builtins::is_inf, "v", 3); break;
    case spv::OpTranspose: {
      const TypeInfo& matrix = types_.of(index_[in[3]]);
      require(matrix.is(spv::OpTypeMatrix), "an operand should be a matrix");
      define_checked(in, Values(call(in, builtins::transpose, in.from(3).first(1), matrix.length)));
      break;
    }
    case spv::OpOuterProduct:
    case spv::OpMatrixTimesVector:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesMatrix: read_product(in); break;
    case spv::OpSDot: read_integer_dot(in, builtins::signed_dot, 2); break;
    case spv::OpUDot: read_integer_dot(in, builtins::unsigned_dot, 2); break;
    case spv::OpSUDot: read_integer_dot(in, builtins::mixed_dot, 2); break;
    case spv::OpSDotAccSat: read_integer_dot(in, builtins::signed_dot, 3); break;
    case spv::OpUDotAccSat: read_integer_dot(in, builtins::unsigned_dot, 3); break;
    case spv::OpSUDotAccSat: read_integer_dot(in, builtins::mixed_dot, 3); break;
    default: return false;
  }
  return true;
}

builtins::Scalars FunctionReader::call(Instruction in, builtins::Builtin builtin, std::span<const u32> operands,
                                       u32 columns) {
  for (size_t k = 0; k < operands.size(); ++k) {
    const Values values = operand(operands[k]).values;
    library_args_[k].assign(values.begin(), values.end());
  }
  set_float_flags(in, b_.type(library_args_[0][0]));
  // Packing and splitting work on bits, which must all be kept.
  if (b_.type(library_args_[0][0]) == ir::Type::F32 && result_type(in).scalar == ir::Type::F32 &&
      builtin != builtins::modf && builtin != builtins::frexp)
    b_.float_flags |= precision_of(in);
  return builtin({.builder = b_,
                  .args = std::span(library_args_).first(operands.size()),
                  .fuses = globals_.options.fuses,
                  .result = result_type(in).scalar,
                  .columns = columns});
}

void FunctionReader::read_shaped(Instruction in, builtins::Builtin builtin, std::string_view shapes,
                                 u32 first_operand) {
  const TypeInfo& first = types_.of(index_[in[first_operand]]);
  for (u32 k = 0; k < shapes.size(); ++k)
    if (!has_shape(types_.of(index_[in[first_operand + k]]), shapes[k], first))
      fail_invalid("operand {} of a built-in function has the wrong type", k + 1);
  define_checked(in, Values(call(in, builtin, in.from(first_operand).first(shapes.size()))));
}

void FunctionReader::read_product(Instruction in) {
  const TypeInfo& a = types_.of(index_[in[3]]);
  const TypeInfo& b = types_.of(index_[in[4]]);
  const bool a_is_matrix = in.opcode() == spv::OpMatrixTimesVector || in.opcode() == spv::OpMatrixTimesMatrix;
  const bool b_is_matrix = in.opcode() == spv::OpVectorTimesMatrix || in.opcode() == spv::OpMatrixTimesMatrix;
  require(a.is(a_is_matrix ? spv::OpTypeMatrix : spv::OpTypeVector) &&
              b.is(b_is_matrix ? spv::OpTypeMatrix : spv::OpTypeVector) && ir::is_float(a.scalar) &&
              a.scalar == b.scalar &&
              (in.opcode() == spv::OpOuterProduct || a.length == (b_is_matrix ? b.element->length : b.length)),
          "the operands of a matrix product do not fit each other");
  constexpr builtins::Builtin kProducts[2][2] = {{builtins::outer_product, builtins::vector_times_matrix},
                                                 {builtins::matrix_times_vector, builtins::matrix_times_matrix}};
  define_checked(in, Values(call(in, kProducts[a_is_matrix][b_is_matrix], in.from(3).first(2), a.length)));
}

void FunctionReader::read_integer_dot(Instruction in, builtins::Builtin builtin, u32 operand_count) {
  const TypeInfo& type = result_type(in);
  const TypeInfo& a = types_.of(index_[in[3]]);
  const bool is_packed = has_shape(a, 'w', a);
  require(type.is(spv::OpTypeInt) && has_shape(a, 'i', a) && has_shape(types_.of(index_[in[4]]), '=', a) &&
              (is_packed || (a.count > 1 && ir::bit_width(a.scalar) <= ir::bit_width(type.scalar))),
          "the operands of an integer dot product do not fit each other or its result");
  if (operand_count == 3) types_.require_same(type, types_.of(index_[in[5]]));
  define_checked(in, Values(call(in, builtin, in.from(3).first(operand_count))));
}

void FunctionReader::read_extended(Instruction in) {
  switch (globals_.instruction_set(in[3])) {
    case InstructionSet::Glsl: return read_glsl(in);
    case InstructionSet::Printf: {
      if (in[4] != NonSemanticDebugPrintfDebugPrintf) return;
      const ir::StringId format = globals_.sources.string(in[5]);
      std::vector<ir::Value> args;
      for (const u32 id : in.from(6)) {
        const Operand arg = operand(id);
        require(arg.type.is_scalar_or_vector() || arg.type.is_address(), "something printed is no scalar or vector");
        args.insert(args.end(), arg.values.begin(), arg.values.end() - arg.type.carries_layout);
      }
      b_.emit(ir::Op::Printf, ir::Type::Void, Values(args), format.index);
      return;
    }
    case InstructionSet::DebugInfo:
      if (in[4] == NonSemanticShaderDebugInfo100DebugNoLine) b_.location = {};
      if (in[4] == NonSemanticShaderDebugInfo100DebugLine)
        b_.location = globals_.sources.location(index_[in[5]].instruction[5], globals_.constants.literal(in[6]));
      return;
    case InstructionSet::Ignored: return;
  }
}

// From the reader's own minimum and maximum, which order zeros.
void FunctionReader::read_float_clamp(Instruction in) {
  const Operand x = operand(in[5]), low = operand(in[6]), high = operand(in[7]);
  require(has_shape(x.type, 'v', x.type) && has_shape(low.type, '=', x.type) && has_shape(high.type, '=', x.type),
          "the operands of a clamp are not floats of one type");
  set_float_flags(in, x.type.scalar);
  const std::span<ir::Value> values = allocate(x.size());
  for (u32 i = 0; i < values.size(); ++i) {
    std::array pair{x.values[i], low.values[i]};
    pair = {alu(ir::Op::Fmax, x.type.scalar, pair), high.values[i]};
    values[i] = alu(ir::Op::Fmin, x.type.scalar, pair);
  }
  define_checked(in, values);
}

void FunctionReader::read_glsl(Instruction in) {
  if (globals_.orders_zeros() && (in[4] == GLSLstd450FClamp || in[4] == GLSLstd450NClamp)) return read_float_clamp(in);
  if (const LibraryRow* const row = find_row(kGlslLibraryRows, in[4]))
    return read_shaped(in, row->builtin, row->shapes, 5);
  if (const OpcodeRow* const row = find_row(kGlslRows, in[4])) return read_alu(in, *row, 5);
  if (const OpcodeRow* const row = find_row(kInterpolationRows, in[4])) return read_interpolation(in, row->op);
  if (in[4] == GLSLstd450Modf || in[4] == GLSLstd450Frexp || in[4] == GLSLstd450FrexpStruct) return read_split(in);
  fail_unsupported("GLSL.std.450's instruction {} is not supported", in[4]);
}

// These give a second result, which may go to memory, and as an exponent may have any width.
void FunctionReader::read_split(Instruction in) {
  const TypeInfo& first = types_.of(index_[in[5]]);
  require(has_shape(first, 'v', first), "an operand should be of floats");
  const bool is_modf = in[4] == GLSLstd450Modf;
  const bool is_stored = in[4] != GLSLstd450FrexpStruct;
  const TypeInfo& second = is_stored ? *place(in[6]).type : *result_type(in).part(1).type;
  require(has_shape(second, is_modf ? '=' : 'i', first) && second.count == first.count,
          "a second result does not fit the operand");
  builtins::Scalars results = call(in, is_modf ? builtins::modf : builtins::frexp, in.from(5).first(1));
  const std::span<ir::Value> seconds = std::span(results).subspan(first.count);
  if (!is_modf)
    for (ir::Value& exponent : seconds) exponent = alu(ir::Op::I2i, second.scalar, {&exponent, 1});
  if (is_stored) store(place(in[6]), {second, seconds});
  define_checked(in, Values(results).first(is_stored ? first.count : results.size()));
}

}  // namespace weft::spirv
