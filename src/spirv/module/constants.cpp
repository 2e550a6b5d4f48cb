#include "spirv/module/constants.h"

#include "spirv/opcodes.h"

namespace weft::spirv {

TypeInfo::Field part_at(const TypeInfo& composite, std::span<const u32> indices) {
  TypeInfo::Field found{&composite, 0};
  for (const u32 index : indices) {
    const TypeInfo::Field part = found.type->part(index);
    found = {part.type, found.first_scalar + part.first_scalar};
  }
  return found;
}

std::vector<u32> parts_of(Index& index, const Types& types, const TypeInfo& type, Instruction in) {
  require(type.is_composite(), "a composite's type is not one");
  if (type.length == 0 && type.element != nullptr)
    fail_unsupported("listing the elements of an array whose length is a specialisation constant is not supported");
  std::vector<u32> parts(in.from(3).begin(), in.from(3).end());
  if (in.opcode() >= kOpConstantCompositeReplicateEXT) {
    index.spend(type.length);
    parts.assign(type.length, in[3]);
  }
  u32 count = 0;
  for (const u32 id : parts) {
    const TypeInfo& part = types.of(index[id]);
    const bool is_run = type.is(spv::OpTypeVector) && part.is(spv::OpTypeVector);
    types.require_same(*type.part(count).type, is_run ? *part.element : part);
    count += is_run ? part.length : 1;
  }
  require(count == type.length, "a composite has the wrong number of parts");
  return parts;
}

void check_shuffle(const TypeInfo& result, const TypeInfo& first, const TypeInfo& second,
                   std::span<const u32> components) {
  for (const TypeInfo* vector : {&result, &first, &second})
    require(vector->is(spv::OpTypeVector) && vector->scalar == result.scalar, "a shuffle is not of like vectors");
  require(components.size() == result.count, "a shuffle has the wrong number of components");
  for (const u32 at : components)
    require(at == kNone || at < first.count + second.count, "a shuffle takes a component that is not there");
}

void Constants::add(Instruction in) {
  const TypeInfo& type = types_[in[1]];
  const auto first = static_cast<u32>(scalars_.size());
  switch (in.opcode()) {
    case spv::OpUndef:
    case spv::OpConstantNull:
      if (!type.is_boxed) add_zeros(type);
      break;
    case kOpConstantCompositeReplicateEXT:
    case kOpSpecConstantCompositeReplicateEXT:
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: add_composite(in, type); break;
    case spv::OpSpecConstantOp: add_expression(in, type); break;
    default: add_scalar(in, type);
  }
  index_[in[2]].entry = first;
}

std::span<ConstantScalar> Constants::scalars(const Definition& constant) {
  if (!contains(constant)) index_.fail_unread(constant, "an earlier constant");
  const TypeInfo& type = types_.of(constant);
  const bool is_null = constant.opcode() == spv::OpConstantNull || constant.opcode() == spv::OpUndef;
  return std::span(scalars_).subspan(constant.entry, type.is_boxed && is_null ? 0 : type.count);
}

ConstantScalar& Constants::only_scalar(u32 id) {
  const Definition& definition = index_[id];
  if (!types_.of(definition).is_scalar()) fail_invalid("%{} should be a scalar", id);
  return scalars(definition)[0];
}

u64 Constants::literal(u32 id) {
  const ConstantScalar& scalar = only_scalar(id);
  if (!scalar.is_literal || !ir::is_int(scalar.type)) fail_invalid("%{} should be an integer OpConstant", id);
  return scalar.bits;
}

ir::SpecId Constants::spec_id(ConstantScalar& scalar) {
  require(scalar.type != ir::Type::Ref, "a constant holds a logical pointer or a handle");
  if (!scalar.spec) {
    index_.spend(sizeof(ir::SpecValue) / 4);
    scalar.spec = module_.literal(scalar.bits, scalar.type);
  }
  return scalar.spec;
}

void Constants::add_scalar(Instruction in, const TypeInfo& type) {
  const bool is_number = in.opcode() == spv::OpConstant || in.opcode() == spv::OpSpecConstant;
  require(in.opcode() != spv::OpConstantSampler && type.is_scalar() && is_number != type.is(spv::OpTypeBool),
          "a constant does not fit its type");
  u64 bits = in.opcode() == spv::OpConstantTrue || in.opcode() == spv::OpSpecConstantTrue;
  if (is_number) bits = ir::bit_width(type.scalar) == 64 ? in[3] | u64{in[4]} << 32 : in[3] & ir::all_ones(type.scalar);
  ConstantScalar& scalar = scalars_.emplace_back(ConstantScalar{.bits = bits, .type = type.scalar});

  if (in.opcode() < spv::OpSpecConstantTrue) return;
  const Definition& definition = index_[in[2]];
  const Annotation* const constant_id = index_.decoration(definition, spv::DecorationSpecId);
  if (constant_id == nullptr) return;
  scalar.is_literal = false;
  scalar.spec = module_.spec_values.add({.op = ir::Op::Spec,
                                         .type = type.scalar,
                                         .bits = bits,
                                         .constant_id = constant_id->literal(),
                                         .is_signed = type.is_signed,
                                         .name = std::string(index_.name(definition))});
}

void Constants::add_zeros(const TypeInfo& type) {
  index_.spend(sizeof(ConstantScalar) / 4);
  if (type.is(spv::OpTypePointer)) {
    scalars_.push_back({.type = type.scalar, .is_pointer = true});
    if (type.carries_layout) scalars_.push_back({.type = ir::Type::I32});
    return;
  }
  if (!type.is_composite()) return void(scalars_.insert(scalars_.end(), type.count, {.type = type.scalar}));
  for (u32 i = 0; i < type.length; ++i) add_zeros(*type.part(i).type);
}

void Constants::add_copy(u32 id, u32 first, u32 count) {
  const Definition& source = index_[id];
  if (scalars(source).size() < u64{first} + count)
    fail_unsupported("a specialisation constant that is made from the large null %{} is not supported", id);
  index_.spend(u64{count} * sizeof(ConstantScalar) / 4);
  for (u32 i = 0; i < count; ++i) scalars_.push_back(scalars_[source.entry + first + i]);
}

void Constants::add_composite(Instruction in, const TypeInfo& type) {
  for (const u32 id : parts_of(index_, types_, type, in)) {
    const TypeInfo& part = types_.of(index_[id]);
    if (!scalars(index_[id]).empty()) {
      add_copy(id, 0, part.count);
    } else if (part.is_boxed && part.count == 0) {
      fail_unsupported("a constant that holds an array sized by a specialisation constant is not supported");
    } else {
      add_zeros(part);
    }
  }
}

void Constants::add_expression(Instruction in, const TypeInfo& type) {
  if (type.is_boxed) fail_unsupported("a specialisation constant expression this large is not supported");
  const TypeInfo& first = types_.of(index_[in[4]]);
  switch (in[3]) {
    case spv::OpCompositeExtract: {
      const TypeInfo::Field part = part_at(first, in.from(5));
      types_.require_same(type, *part.type);
      return add_copy(in[4], part.first_scalar, type.count);
    }
    case spv::OpCompositeInsert: {
      const TypeInfo::Field part = part_at(type, in.from(6));
      types_.require_same(type, types_.of(index_[in[5]]));
      types_.require_same(first, *part.type);
      const u32 end = part.first_scalar + first.count;
      add_copy(in[5], 0, part.first_scalar);
      add_copy(in[4], 0, first.count);
      return add_copy(in[5], end, type.count - end);
    }
    case spv::OpVectorShuffle: {
      check_shuffle(type, first, types_.of(index_[in[5]]), in.from(6));
      for (const u32 given : in.from(6)) {
        const u32 at = given == kNone ? 0 : given;
        at < first.count ? add_copy(in[4], at, 1) : add_copy(in[5], at - first.count, 1);
      }
      return;
    }
    default: return add_alu(in, type);
  }
}

void Constants::add_alu(Instruction in, const TypeInfo& type) {
  constexpr OpcodeRow kSelect{spv::OpSelect, ir::Op::Bcsel};
  const OpcodeRow* const row = in[3] == spv::OpSelect ? &kSelect : alu_row(in[3]);
  const std::span<const u32> operands = in.from(4);
  if (row == nullptr || operands.size() > 3 || !type.is_scalar_or_vector())
    fail_unsupported("opcode {} on this type is not supported in a specialisation constant", in[3]);
  for (u32 i = 0; i < type.count; ++i) {
    std::array<ir::SpecId, 3> args;
    for (size_t k = 0; k < operands.size(); ++k) {
      const std::span<ConstantScalar> operand = scalars(index_[operands[k]]);
      require(operand.size() == type.count || operand.size() == 1, "an operand has the wrong number of components");
      args[k] = spec_id(operand[operand.size() == 1 ? 0 : i]);
    }
    if (row->swaps) std::swap(args[0], args[1]);
    scalars_.push_back({.spec = operation(row->op, type.scalar, args), .type = type.scalar, .is_literal = false});
  }
}

ir::SpecId Constants::operation(ir::Op op, ir::Type type, std::array<ir::SpecId, 3> args) {
  std::array<ir::Type, 3> types{};
  size_t count = 0;
  for (; count < args.size() && args[count]; ++count) types[count] = module_.spec_values[args[count]].type;
  if (ir::info(op).operands() == "iw" && count == 2 && types[1] != ir::Type::I32)
    args[1] = operation(ir::Op::I2i, types[1] = ir::Type::I32, {args[1]});
  require_signature(op, type, std::span(types).first(count));
  if (is_conversion(op) && types[0] == type) return args[0];
  if (op == ir::Op::Fquantize2f16) {
    constexpr u64 kLeastNormalHalf = 0x38800000;
    const ir::SpecId rounded = operation(ir::Op::UnpackHalf, type, {operation(ir::Op::PackHalf, ir::Type::I32, args)});
    const ir::SpecId magnitude = operation(ir::Op::Fabs, type, {rounded});
    const ir::SpecId is_tiny =
        operation(ir::Op::Flt, ir::Type::Bool, {magnitude, module_.literal(kLeastNormalHalf, type)});
    return operation(ir::Op::Bcsel, type, {is_tiny, module_.literal(0, type), rounded});
  }
  if (ir::has(op, ir::kExpanded)) fail_unsupported("{} is not supported in a specialisation constant", ir::name_of(op));
  return module_.spec_values.add({.op = op, .type = type, .args = args});
}

}  // namespace weft::spirv
