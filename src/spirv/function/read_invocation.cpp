// Who is running, and what invocations do together: built-in inputs, subgroups, and the ops of single stages.
#include <bit>

#include "spirv/function/function_reader.h"

namespace weft::spirv {
namespace {

constexpr u32 kBallotWords = 4;
constexpr u32 kMaxCluster = 32 * kBallotWords;

bool is_subgroup_mask(u32 built_in) {
  return built_in >= spv::BuiltInSubgroupEqMask && built_in <= spv::BuiltInSubgroupLtMask;
}

}  // namespace

bool FunctionReader::is_computed_built_in(u32 built_in) const {
  return find_row(kBuiltInRows, built_in) != nullptr || is_subgroup_mask(built_in) ||
         (built_in == spv::BuiltInDeviceIndex && globals_.module.stage == ir::Stage::Compute);
}

Values FunctionReader::load_built_in(const Lvalue& place) {
  const std::optional<u64> component = place.ref ? b_.function().constant(place.ref) : std::nullopt;
  const OpcodeRow* const row = find_row(kBuiltInRows, place.built_in);
  const bool has_axes = row != nullptr && ir::info(row->op).imm == ir::Imm::Number;
  const u32 count = has_axes ? 3 : is_subgroup_mask(place.built_in) ? kBallotWords : 1;
  require(place.ref || place.type->count == count, "a built-in has the wrong number of components");
  const std::span<ir::Value> values = allocate(component ? 1 : count);
  for (u32 i = 0; i < values.size(); ++i) {
    const auto at = static_cast<u32>(std::min<u64>(component.value_or(i), count - 1));
    values[i] = row != nullptr ? b_.emit(row->op, ir::Type::I32, {}, at) : subgroup_mask(place.built_in, at);
  }
  if (place.ref && !component) values[0] = choose(values, place.ref);
  return values.first(place.type->count);
}

/// One word of the mask of the lanes below `count`.
ir::Value FunctionReader::lanes_below(ir::Value count, u32 word) {
  const ir::Value ones = b_.word(~0U);
  const ir::Value partial =
      b_.alu(ir::Op::Inot, {b_.alu(ir::Op::Ishl, {ones, b_.alu(ir::Op::Iand, {count, b_.word(31)})})});
  const ir::Value some =
      word == 0 ? partial
                : b_.alu(ir::Op::Bcsel, {b_.alu(ir::Op::Ult, {count, b_.word(32 * word)}), b_.word(0), partial});
  return b_.alu(ir::Op::Bcsel, {b_.alu(ir::Op::Ult, {count, b_.word(32 * word + 32)}), some, ones});
}

ir::Value FunctionReader::subgroup_mask(u32 built_in, u32 word) {
  if (!is_subgroup_mask(built_in)) return b_.word(0);  // the device's index
  const ir::Value lane = b_.emit(ir::Op::SubgroupLane, ir::Type::I32);
  const auto less = [&] { return lanes_below(lane, word); };
  const auto at_most = [&] { return lanes_below(b_.alu(ir::Op::Iadd, {lane, b_.word(1)}), word); };
  if (built_in == spv::BuiltInSubgroupLtMask) return less();
  if (built_in == spv::BuiltInSubgroupLeMask) return at_most();
  const ir::Value left_out = built_in == spv::BuiltInSubgroupGtMask ? at_most() : less();
  const ir::Value from = built_in == spv::BuiltInSubgroupEqMask
                             ? at_most()
                             : lanes_below(b_.emit(ir::Op::SubgroupSize, ir::Type::I32), word);
  return b_.alu(ir::Op::Ixor, {from, left_out});
}

bool FunctionReader::read_invocation(Instruction in) {
  const u32 opcode = in.opcode();
  const bool has_scope = (opcode >= spv::OpGroupNonUniformElect && opcode <= spv::OpGroupNonUniformQuadSwap) ||
                         opcode == spv::OpGroupNonUniformRotateKHR;
  if (has_scope) require(scope_operand(in[3]) == ir::Scope::Subgroup, "a subgroup operation has another scope");

  if (const OpcodeRow* const row = has_scope ? find_row(kSubgroupRows, opcode) : find_row(kOldSubgroupRows, opcode)) {
    read_subgroup(in, row->op, has_scope ? 4 : 3);
  } else if (const OpcodeRow* const reduction = find_row(kReductionRows, opcode)) {
    read_reduction(in, reduction->op);
  } else if (opcode == spv::OpGroupNonUniformElect) {
    define_checked(in, {b_.emit(ir::Op::Elect, ir::Type::Bool)});
  } else if (opcode == kOpGroupNonUniformQuadAllKHR || opcode == kOpGroupNonUniformQuadAnyKHR) {
    read_quad_vote(in);
  } else if (has_scope) {
    read_ballot_query(in);
  } else if ((opcode >= spv::OpDPdx && opcode <= spv::OpFwidthCoarse) || opcode == spv::OpDemoteToHelperInvocation ||
             opcode == spv::OpIsHelperInvocationEXT) {
    read_fragment_op(in);
  } else if (opcode >= spv::OpEmitVertex && opcode <= spv::OpEndStreamPrimitive) {
    read_geometry_op(in);
  } else {
    return false;
  }
  return true;
}

u8 FunctionReader::cluster_operand(u32 id) {
  const ir::SpecId size = globals_.constants.spec_id(id);
  if (globals_.module.spec_values[size].op != ir::Op::Const)
    fail_unsupported("a cluster size that is a specialisation constant is not supported");
  const u64 lanes = globals_.constants.literal(id);
  require(std::has_single_bit(lanes), "a cluster's size is not a power of two");
  return static_cast<u8>(std::min<u64>(lanes, kMaxCluster));
}

void FunctionReader::read_subgroup(Instruction in, ir::Op op, u32 first_operand) {
  if (op == ir::Op::Ballot) {
    const ir::Value vote = scalar(in[first_operand], 'b');
    std::array<ir::Value, kBallotWords> words;
    for (u32 i = 0; i < kBallotWords; ++i) words[i] = b_.emit(op, ir::Type::I32, {vote}, i);
    return define_checked(in, Values(words));
  }
  if (op == ir::Op::VoteAll || op == ir::Op::VoteAny)
    return define_checked(in, {b_.emit(op, ir::Type::Bool, {scalar(in[first_operand], 'b')})});

  const Operand value = operand(in[first_operand]);
  require(value.type.is_scalar_or_vector(), "a subgroup operation takes a scalar or a vector");
  const size_t arg_count = ir::info(op).operands().size();
  std::array<ir::Value, 2> args{ir::Value(), arg_count == 2 ? word_operand(in[first_operand + 1]) : ir::Value()};
  u64 imm = op == ir::Op::Rotate && in.size() > 6 ? cluster_operand(in[6]) : 0;
  if (op == ir::Op::QuadSwap) {
    imm = globals_.constants.literal(in[5]) + 1;
    require(imm >= 1 && imm <= 3, "a quad swap has no such direction");
  }
  const std::span<ir::Value> values = allocate(value.size());
  for (size_t i = 0; i < values.size(); ++i) {
    args[0] = value[i];
    values[i] =
        b_.emit(op, op == ir::Op::VoteEqual ? ir::Type::Bool : value.type.scalar, Values(args).first(arg_count), imm);
    if (op == ir::Op::VoteEqual && i != 0) values[0] = b_.alu(ir::Op::Iand, {values[0], values[i]});
  }
  define_checked(in, Values(values).first(op == ir::Op::VoteEqual ? 1 : values.size()));
}

void FunctionReader::read_reduction(Instruction in, ir::Op op) {
  constexpr ir::Op kByOperation[] = {ir::Op::Reduce, ir::Op::InclusiveScan, ir::Op::ExclusiveScan, ir::Op::Reduce};
  require(in[4] < std::size(kByOperation), "there is no such group operation");
  const Operand value = operand(in[5]);
  const ir::Type type = value.type.scalar;
  require(value.type.is_scalar_or_vector(), "a subgroup operation takes a scalar or a vector");
  require_signature(op, type, std::array{type, type});
  const ir::Reduction reduction{op, in[4] == spv::GroupOperationClusteredReduce ? cluster_operand(in[6]) : u8{0}};
  const std::span<ir::Value> values = allocate(value.size());
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = b_.emit(kByOperation[in[4]], type, {value[i]}, ir::to_imm(reduction));
  define_checked(in, Values(values));
}

void FunctionReader::read_quad_vote(Instruction in) {
  const ir::Reduction vote{in.opcode() == kOpGroupNonUniformQuadAllKHR ? ir::Op::Iand : ir::Op::Ior, 4};
  define_checked(in, {b_.emit(ir::Op::Reduce, ir::Type::Bool, {scalar(in[3], 'b')}, ir::to_imm(vote))});
}

void FunctionReader::read_ballot_query(Instruction in) {
  const u32 opcode = in.opcode();
  const bool is_count = opcode == spv::OpGroupNonUniformBallotBitCount;
  const Operand ballot = operand(in[is_count ? 5 : 4]);
  require(ballot.type.scalar == ir::Type::I32 && ballot.size() == kBallotWords, "a ballot is not four words");

  if (opcode == spv::OpGroupNonUniformInverseBallot || opcode == spv::OpGroupNonUniformBallotBitExtract) {
    const ir::Value lane = opcode == spv::OpGroupNonUniformInverseBallot ? b_.emit(ir::Op::SubgroupLane, ir::Type::I32)
                                                                         : word_operand(in[5]);
    const ir::Value bits = choose(ballot.values, b_.alu(ir::Op::Ushr, {lane, b_.word(5)}));
    const ir::Value bit = b_.alu(ir::Op::Ishl, {b_.word(1), b_.alu(ir::Op::Iand, {lane, b_.word(31)})});
    return define_checked(in, {b_.alu(ir::Op::Ine, {b_.alu(ir::Op::Iand, {bits, bit}), b_.word(0)})});
  }

  const bool is_scan = is_count && in[4] != spv::GroupOperationReduce;
  ir::Value end = b_.emit(is_scan ? ir::Op::SubgroupLane : ir::Op::SubgroupSize, ir::Type::I32);
  if (is_count && in[4] == spv::GroupOperationInclusiveScan) end = b_.alu(ir::Op::Iadd, {end, b_.word(1)});
  // An empty word finds -1, which stays -1 with its position's bits set, and so loses both comparisons.
  const bool finds_lowest = opcode == spv::OpGroupNonUniformBallotFindLSB;
  const ir::Op each = is_count ? ir::Op::BitCount : finds_lowest ? ir::Op::FindLsb : ir::Op::UfindMsb;
  const ir::Op combine = is_count ? ir::Op::Iadd : finds_lowest ? ir::Op::Umin : ir::Op::Imax;
  ir::Value result;
  for (u32 i = 0; i < kBallotWords; ++i) {
    ir::Value found = b_.alu(each, {b_.alu(ir::Op::Iand, {ballot[i], lanes_below(end, i)})});
    if (!is_count && i != 0) found = b_.alu(ir::Op::Ior, {found, b_.word(32 * i)});
    result = i == 0 ? found : b_.alu(combine, {result, found});
  }
  define_checked(in, {alu(ir::Op::U2u, result_type(in).scalar, {&result, 1})});
}

void FunctionReader::read_fragment_op(Instruction in) {
  const bool is_derivative = in.opcode() <= spv::OpFwidthCoarse;
  require(globals_.module.stage == ir::Stage::Fragment || (is_derivative && globals_.has_compute_derivatives),
          "only a fragment shader has derivatives and helpers");
  if (in.opcode() == spv::OpDemoteToHelperInvocation) return void(b_.emit(ir::Op::Demote, ir::Type::Void));
  if (in.opcode() == spv::OpIsHelperInvocationEXT)
    return define_checked(in, {b_.emit(ir::Op::IsHelper, ir::Type::Bool)});

  // The opcodes run x, y and width, for each precision in turn.
  const u32 direction = (in.opcode() - spv::OpDPdx) % 3;
  const u32 precision = (in.opcode() - spv::OpDPdx) / 3;
  const Operand value = operand(in[3]);
  require(value.type.is_scalar_or_vector() && ir::is_float(value.type.scalar), "an operand should be of floats");
  b_.float_flags = precision_of(in);
  const std::span<ir::Value> values = allocate(value.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const auto slope = [&](ir::Op op) { return b_.emit(op, value.type.scalar, {value[i]}, precision, b_.float_flags); };
    values[i] = slope(direction == 1 ? ir::Op::Ddy : ir::Op::Ddx);
    if (direction == 2)
      values[i] = b_.alu(ir::Op::Fadd, {b_.alu(ir::Op::Fabs, {values[i]}), b_.alu(ir::Op::Fabs, {slope(ir::Op::Ddy)})});
  }
  define_checked(in, Values(values));
}

void FunctionReader::read_interpolation(Instruction in, ir::Op op) {
  const Lvalue input = place(in[5]);
  const TypeInfo& type = *input.type;
  require(globals_.module.stage == ir::Stage::Fragment && types_.of(index_[in[5]]).storage == spv::StorageClassInput &&
              type.is_scalar_or_vector() && ir::is_float(type.scalar),
          "only a fragment shader's float inputs can be interpolated");
  std::vector<ir::Value> args(1);
  if (op == ir::Op::AtSample) args.push_back(word_operand(in[6]));
  if (op == ir::Op::AtOffset) {
    const Operand offset = operand(in[6]);
    require(offset.type.is(spv::OpTypeVector) && offset.size() == 2, "an offset does not have two components");
    for (ir::Value part : offset.values) args.push_back(alu(ir::Op::F2f, ir::Type::F32, {&part, 1}));
  }
  const std::span<ir::Value> values = allocate(type.count);
  for (u32 i = 0; i < values.size(); ++i) {
    args[0] = type.is_scalar() ? input.ref : step(input, b_.word(i)).ref;
    values[i] = b_.emit(op, type.scalar, Values(args));
  }
  define_checked(in, Values(values));
}

void FunctionReader::read_geometry_op(Instruction in) {
  constexpr u32 kStreamCount = 4;
  require(globals_.module.stage == ir::Stage::Geometry, "only a geometry shader emits vertices and ends primitives");
  const u64 stream = in.opcode() >= spv::OpEmitStreamVertex ? globals_.constants.literal(in[1]) : 0;
  if (stream >= kStreamCount) fail_limit("stream {} is past the limit of {} streams", stream, kStreamCount);
  const bool emits = in.opcode() == spv::OpEmitVertex || in.opcode() == spv::OpEmitStreamVertex;
  b_.emit(emits ? ir::Op::EmitVertex : ir::Op::EndPrimitive, ir::Type::Void, {}, stream);
}

}  // namespace weft::spirv
