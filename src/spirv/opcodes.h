// SPIR-V instructions that are one IR op on each component. The reader and the writer share these rows.
#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <array>

#include "ir/immediates.h"
#include "spirv/instruction.h"

namespace weft::spirv {

struct OpcodeRow {
  u32 opcode = 0;
  ir::Op op = ir::Op::Undef;
  bool swaps = false;  ///< The op takes the two operands in the other order.
};

// The writer takes an op's first row.
// clang-format off
inline constexpr OpcodeRow kAluRows[] = {
    {spv::OpIAdd, ir::Op::Iadd},                      {spv::OpFAdd, ir::Op::Fadd},
    {spv::OpISub, ir::Op::Isub},                      {spv::OpFSub, ir::Op::Fsub},
    {spv::OpIMul, ir::Op::Imul},                      {spv::OpFMul, ir::Op::Fmul},
    {spv::OpSNegate, ir::Op::Ineg},                   {spv::OpFNegate, ir::Op::Fneg},
    {spv::OpSDiv, ir::Op::Idiv},                      {spv::OpFDiv, ir::Op::Fdiv},
    {spv::OpSRem, ir::Op::Irem},                      {spv::OpFRem, ir::Op::Frem},
    {spv::OpSMod, ir::Op::Imod},                      {spv::OpFMod, ir::Op::Fmod},
    {spv::OpUDiv, ir::Op::Udiv},                      {spv::OpUMod, ir::Op::Umod},

    {spv::OpBitwiseAnd, ir::Op::Iand},                {spv::OpShiftLeftLogical, ir::Op::Ishl},
    {spv::OpBitwiseOr, ir::Op::Ior},                  {spv::OpShiftRightArithmetic, ir::Op::Ishr},
    {spv::OpBitwiseXor, ir::Op::Ixor},                {spv::OpShiftRightLogical, ir::Op::Ushr},
    {spv::OpNot, ir::Op::Inot},                       {spv::OpBitFieldInsert, ir::Op::BitfieldInsert},
    {spv::OpBitCount, ir::Op::BitCount},              {spv::OpBitFieldSExtract, ir::Op::IbitfieldExtract},
    {spv::OpBitReverse, ir::Op::BitfieldReverse},     {spv::OpBitFieldUExtract, ir::Op::UbitfieldExtract},

    {spv::OpIEqual, ir::Op::Ieq},                     {spv::OpINotEqual, ir::Op::Ine},
    {spv::OpSLessThan, ir::Op::Ilt},                  {spv::OpSGreaterThan, ir::Op::Ilt, true},
    {spv::OpULessThan, ir::Op::Ult},                  {spv::OpUGreaterThan, ir::Op::Ult, true},
    {spv::OpSGreaterThanEqual, ir::Op::Ige},          {spv::OpSLessThanEqual, ir::Op::Ige, true},
    {spv::OpUGreaterThanEqual, ir::Op::Uge},          {spv::OpULessThanEqual, ir::Op::Uge, true},
    {spv::OpFOrdEqual, ir::Op::Feq},                  {spv::OpFOrdNotEqual, ir::Op::Fneo},
    {spv::OpFUnordEqual, ir::Op::Fequ},               {spv::OpFUnordNotEqual, ir::Op::Fneu},
    {spv::OpFOrdLessThan, ir::Op::Flt},               {spv::OpFOrdGreaterThan, ir::Op::Flt, true},
    {spv::OpFUnordLessThan, ir::Op::Fltu},            {spv::OpFUnordGreaterThan, ir::Op::Fltu, true},
    {spv::OpFOrdGreaterThanEqual, ir::Op::Fge},       {spv::OpFOrdLessThanEqual, ir::Op::Fge, true},
    {spv::OpFUnordGreaterThanEqual, ir::Op::Fgeu},    {spv::OpFUnordLessThanEqual, ir::Op::Fgeu, true},

    {spv::OpSConvert, ir::Op::I2i},                   {spv::OpUConvert, ir::Op::U2u},
    {spv::OpConvertSToF, ir::Op::I2f},                {spv::OpConvertUToF, ir::Op::U2f},
    {spv::OpConvertFToS, ir::Op::F2i},                {spv::OpConvertFToU, ir::Op::F2u},
    {spv::OpFConvert, ir::Op::F2f},                   {spv::OpQuantizeToF16, ir::Op::Fquantize2f16},
};

inline constexpr OpcodeRow kLogicRows[] = {
    {spv::OpLogicalAnd, ir::Op::Iand},                {spv::OpLogicalEqual, ir::Op::Ieq},
    {spv::OpLogicalOr, ir::Op::Ior},                  {spv::OpLogicalNotEqual, ir::Op::Ine},
    {spv::OpLogicalNot, ir::Op::Inot},                {spv::OpLogicalNotEqual, ir::Op::Ixor},
};

inline constexpr OpcodeRow kGlslRows[] = {
    {GLSLstd450RoundEven, ir::Op::FroundEven},        {GLSLstd450Round, ir::Op::FroundEven},
    {GLSLstd450Floor, ir::Op::Ffloor},                {GLSLstd450Ceil, ir::Op::Fceil},
    {GLSLstd450Trunc, ir::Op::Ftrunc},                {GLSLstd450Fract, ir::Op::Ffract},
    {GLSLstd450FAbs, ir::Op::Fabs},                   {GLSLstd450SAbs, ir::Op::Iabs},
    {GLSLstd450FSign, ir::Op::Fsign},                 {GLSLstd450SSign, ir::Op::Isign},
    {GLSLstd450Sin, ir::Op::Fsin},                    {GLSLstd450Asin, ir::Op::Fasin},
    {GLSLstd450Cos, ir::Op::Fcos},                    {GLSLstd450Acos, ir::Op::Facos},
    {GLSLstd450Tan, ir::Op::Ftan},                    {GLSLstd450Atan, ir::Op::Fatan},
    {GLSLstd450Sinh, ir::Op::Fsinh},                  {GLSLstd450Asinh, ir::Op::Fasinh},
    {GLSLstd450Cosh, ir::Op::Fcosh},                  {GLSLstd450Acosh, ir::Op::Facosh},
    {GLSLstd450Tanh, ir::Op::Ftanh},                  {GLSLstd450Atanh, ir::Op::Fatanh},
    {GLSLstd450Exp, ir::Op::Fexp},                    {GLSLstd450Log, ir::Op::Flog},
    {GLSLstd450Exp2, ir::Op::Fexp2},                  {GLSLstd450Log2, ir::Op::Flog2},
    {GLSLstd450Sqrt, ir::Op::Fsqrt},                  {GLSLstd450InverseSqrt, ir::Op::Frsq},
    {GLSLstd450Atan2, ir::Op::Fatan2},                {GLSLstd450Pow, ir::Op::Fpow},
    {GLSLstd450NMin, ir::Op::Fmin},                   {GLSLstd450NMax, ir::Op::Fmax},
    {GLSLstd450FMin, ir::Op::Fmin},                   {GLSLstd450FMax, ir::Op::Fmax},
    {GLSLstd450SMin, ir::Op::Imin},                   {GLSLstd450SMax, ir::Op::Imax},
    {GLSLstd450UMin, ir::Op::Umin},                   {GLSLstd450UMax, ir::Op::Umax},
    {GLSLstd450Fma, ir::Op::Ffma},                    {GLSLstd450Ldexp, ir::Op::Ldexp},
    {GLSLstd450FindSMsb, ir::Op::IfindMsb},           {GLSLstd450FindUMsb, ir::Op::UfindMsb},
    {GLSLstd450FindILsb, ir::Op::FindLsb},
};

/// These take a pointer into an input.
inline constexpr OpcodeRow kInterpolationRows[] = {
    {GLSLstd450InterpolateAtCentroid, ir::Op::AtCentroid},
    {GLSLstd450InterpolateAtSample, ir::Op::AtSample},
    {GLSLstd450InterpolateAtOffset, ir::Op::AtOffset},
};

/// The op is the one that the subgroup reduces by. The last three are for booleans.
inline constexpr OpcodeRow kReductionRows[] = {
    {spv::OpGroupNonUniformIAdd, ir::Op::Iadd},       {spv::OpGroupNonUniformFAdd, ir::Op::Fadd},
    {spv::OpGroupNonUniformIMul, ir::Op::Imul},       {spv::OpGroupNonUniformFMul, ir::Op::Fmul},
    {spv::OpGroupNonUniformSMin, ir::Op::Imin},       {spv::OpGroupNonUniformSMax, ir::Op::Imax},
    {spv::OpGroupNonUniformUMin, ir::Op::Umin},       {spv::OpGroupNonUniformUMax, ir::Op::Umax},
    {spv::OpGroupNonUniformFMin, ir::Op::Fmin},       {spv::OpGroupNonUniformFMax, ir::Op::Fmax},
    {spv::OpGroupNonUniformBitwiseAnd, ir::Op::Iand}, {spv::OpGroupNonUniformBitwiseOr, ir::Op::Ior},
    {spv::OpGroupNonUniformBitwiseXor, ir::Op::Ixor}, {spv::OpGroupNonUniformLogicalAnd, ir::Op::Iand},
    {spv::OpGroupNonUniformLogicalOr, ir::Op::Ior},   {spv::OpGroupNonUniformLogicalXor, ir::Op::Ixor},
};

/// These take a scope, a value and, where the op has one, a lane.
inline constexpr OpcodeRow kSubgroupRows[] = {
    {spv::OpGroupNonUniformAll, ir::Op::VoteAll},              {spv::OpGroupNonUniformAny, ir::Op::VoteAny},
    {spv::OpGroupNonUniformAllEqual, ir::Op::VoteEqual},       {spv::OpGroupNonUniformBallot, ir::Op::Ballot},
    {spv::OpGroupNonUniformBroadcastFirst, ir::Op::ReadFirst}, {spv::OpGroupNonUniformBroadcast, ir::Op::Broadcast},
    {spv::OpGroupNonUniformShuffle, ir::Op::Shuffle},          {spv::OpGroupNonUniformShuffleXor, ir::Op::ShuffleXor},
    {spv::OpGroupNonUniformShuffleUp, ir::Op::ShuffleUp},      {spv::OpGroupNonUniformShuffleDown, ir::Op::ShuffleDown},
    {spv::OpGroupNonUniformRotateKHR, ir::Op::Rotate},         {spv::OpGroupNonUniformQuadSwap, ir::Op::QuadSwap},
    {spv::OpGroupNonUniformQuadBroadcast, ir::Op::QuadBroadcast},
};

/// Their forerunners, which take no scope.
inline constexpr OpcodeRow kOldSubgroupRows[] = {
    {spv::OpSubgroupAllKHR, ir::Op::VoteAll},               {spv::OpSubgroupAnyKHR, ir::Op::VoteAny},
    {spv::OpSubgroupAllEqualKHR, ir::Op::VoteEqual},        {spv::OpSubgroupBallotKHR, ir::Op::Ballot},
    {spv::OpSubgroupFirstInvocationKHR, ir::Op::ReadFirst}, {spv::OpSubgroupReadInvocationKHR, ir::Op::Broadcast},
};

/// The number is a BuiltIn. An op with an axis gives a vector of three.
inline constexpr OpcodeRow kBuiltInRows[] = {
    {spv::BuiltInLocalInvocationIndex, ir::Op::LocalIndex}, {spv::BuiltInLocalInvocationId, ir::Op::LocalId},
    {spv::BuiltInGlobalInvocationId, ir::Op::GlobalId},     {spv::BuiltInWorkgroupId, ir::Op::GroupId},
    {spv::BuiltInNumWorkgroups, ir::Op::GroupCount},        {spv::BuiltInSubgroupSize, ir::Op::SubgroupSize},
    {spv::BuiltInNumSubgroups, ir::Op::SubgroupCount},      {spv::BuiltInSubgroupId, ir::Op::SubgroupId},
    {spv::BuiltInSubgroupLocalInvocationId, ir::Op::SubgroupLane},
};

struct AtomicRow {
  u32 opcode;
  ir::AtomicKind kind;
  bool is_float = false;
};

inline constexpr AtomicRow kAtomicRows[] = {
    {spv::OpAtomicLoad, ir::AtomicKind::Load},         {spv::OpAtomicStore, ir::AtomicKind::Store},
    {spv::OpAtomicExchange, ir::AtomicKind::Exchange}, {spv::OpAtomicCompareExchange, ir::AtomicKind::CompareExchange},
    {spv::OpAtomicIAdd, ir::AtomicKind::Add},          {spv::OpAtomicISub, ir::AtomicKind::Sub},
    {spv::OpAtomicIIncrement, ir::AtomicKind::Add},    {spv::OpAtomicIDecrement, ir::AtomicKind::Sub},
    {spv::OpAtomicSMin, ir::AtomicKind::Min},          {spv::OpAtomicSMax, ir::AtomicKind::Max},
    {spv::OpAtomicUMin, ir::AtomicKind::Umin},         {spv::OpAtomicUMax, ir::AtomicKind::Umax},
    {spv::OpAtomicAnd, ir::AtomicKind::And},           {spv::OpAtomicOr, ir::AtomicKind::Or},
    {spv::OpAtomicXor, ir::AtomicKind::Xor},           {spv::OpAtomicFAddEXT, ir::AtomicKind::Add, true},
    {spv::OpAtomicFMinEXT, ir::AtomicKind::Min, true}, {spv::OpAtomicFMaxEXT, ir::AtomicKind::Max, true},
};
// clang-format on

/// SPIR-V's number for each ir::Scope.
inline constexpr u32 kScopeNumbers[] = {spv::ScopeInvocation, spv::ScopeSubgroup, spv::ScopeWorkgroup,
                                        spv::ScopeQueueFamily, spv::ScopeDevice};

/// SPIR-V's execution model for each ir::Stage.
inline constexpr u32 kExecutionModels[] = {spv::ExecutionModelGLCompute,
                                           spv::ExecutionModelVertex,
                                           spv::ExecutionModelTessellationControl,
                                           spv::ExecutionModelTessellationEvaluation,
                                           spv::ExecutionModelGeometry,
                                           spv::ExecutionModelFragment};

/// SPIR-V's number for each ir::Dim.
inline constexpr u32 kDimNumbers[] = {spv::Dim1D,   spv::Dim2D,     spv::Dim3D,
                                      spv::DimCube, spv::DimBuffer, spv::DimSubpassData};

/// The first row for `opcode`, or null.
template <class Row, size_t size>
constexpr const Row* find_row(const Row (&rows)[size], u32 opcode) {
  for (const Row& row : rows)
    if (row.opcode == opcode) return &row;
  return nullptr;
}

/// The opcode of the first row for `op`, or 0.
constexpr u32 opcode_for(std::span<const OpcodeRow> rows, ir::Op op) {
  for (const OpcodeRow& row : rows)
    if (row.op == op) return row.opcode;
  return 0;
}

/// The row of kAluRows or kLogicRows, or null.
inline const OpcodeRow* alu_row(u32 opcode) {
  static constexpr auto kByOpcode = [] {
    std::array<OpcodeRow, spv::OpBitCount + 1> rows;
    for (const OpcodeRow& row : kAluRows) rows[row.opcode] = row;
    for (const OpcodeRow& row : kLogicRows) rows[row.opcode] = *find_row(kLogicRows, row.opcode);
    return rows;
  }();
  return opcode < kByOpcode.size() && kByOpcode[opcode].opcode != 0 ? &kByOpcode[opcode] : nullptr;
}

/// Between two types of one kind, or of two.
constexpr bool is_conversion(ir::Op op) { return ir::info(op).operands() == "I" || ir::info(op).operands() == "F"; }

/// Refuses types that do not fit the signature of `op`.
void require_signature(ir::Op op, ir::Type result, std::span<const ir::Type> operands);

}  // namespace weft::spirv
