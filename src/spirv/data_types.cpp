// SPIR-V's types as the types of memory. Each is made when something first needs it.
#include "spirv/types.h"

namespace weft::spirv {

ir::Decoration kept_decoration(const Annotation& annotation) {
  ir::Decoration kept(1 + annotation.literals.size(), annotation.decoration);
  std::copy(annotation.literals.begin(), annotation.literals.end(), kept.begin() + 1);
  return kept;
}

ir::DataTypeId Types::data_type(const TypeInfo& type, bool has_layout) { return data_type(type, has_layout, {}); }

ir::DataTypeId Types::data_type(const TypeInfo& type, bool has_layout, MatrixLayout matrix) {
  // A matrix takes its layout from the member that holds it, so it and the arrays around it are that member's own.
  const TypeInfo* innermost = &type;
  while (innermost->is_aggregate() && innermost->element != nullptr) innermost = innermost->element;
  const bool is_members_own = has_layout && matrix.stride != 0 && innermost->is(spv::OpTypeMatrix);
  ir::DataTypeId& known = type.data_types[has_layout && type.is_aggregate()];
  if (known && !is_members_own) return known;

  index_.spend(sizeof(ir::DataType) / 4);
  const ir::DataTypeId id = module_.types.add(make_data_type(type, has_layout, matrix));
  if (type.is_address()) unfinished_addresses_.push_back(&type);
  return is_members_own ? id : known = id;
}

ir::DataType Types::make_data_type(const TypeInfo& type, bool has_layout, MatrixLayout matrix) {
  switch (type.opcode) {
    case spv::OpTypeBool:
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return {.kind = DataKind::Scalar, .scalar = type.scalar, .is_signed = type.is_signed};
    case spv::OpTypeMatrix:
      if (has_layout && matrix.stride != 0) return matrix_data_type(type, matrix);
      [[fallthrough]];
    case spv::OpTypeVector:
      return {.kind = type.is(spv::OpTypeVector) ? DataKind::Vector : DataKind::Matrix,
              .element = data_type(*type.element, false),
              .length = module_.literal(type.length)};
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: {
      const bool has_stride = has_layout && type.stride != 0;
      require(has_stride || !has_layout || type.element->is_block, "an array in a buffer has no ArrayStride");
      return {.kind = type.is(spv::OpTypeArray) ? DataKind::Array : DataKind::RuntimeArray,
              .has_layout = has_stride,
              .element = data_type(*type.element, has_layout, matrix),
              .length = type.array_length,
              .stride = has_stride ? type.stride : 0};
    }
    case spv::OpTypeStruct: return struct_data_type(type, has_layout);
    case spv::OpTypePointer:
      if (!type.is_address()) fail_unsupported("logical pointers in arrays or global variables are not supported");
      return {.kind = DataKind::Address, .scalar = ir::Type::I64};
    case spv::OpTypeImage: {
      const Instruction in = type.definition->instruction;
      return {.kind = DataKind::Image,
              .image = image_op_of(type),
              .is_storage = in[7] == 2,
              .is_depth = in[4] == 1,
              .is_multisampled = in[6] != 0};
    }
    case spv::OpTypeSampler: return {.kind = DataKind::Sampler};
    case spv::OpTypeSampledImage: return {.kind = DataKind::SampledImage, .element = data_type(*type.element, false)};
    default: fail_invalid("memory cannot hold the type %{}", type.definition->id);
  }
}

ir::DataType Types::matrix_data_type(const TypeInfo& type, MatrixLayout matrix) {
  ir::DataTypeId column = data_type(*type.element, false);
  if (matrix.is_row_major) {
    ir::DataType strided = module_.types[column];
    strided.has_layout = true;
    strided.stride = matrix.stride;
    column = module_.types.add(std::move(strided));
  }
  return {.kind = DataKind::Matrix,
          .has_layout = true,
          .element = column,
          .length = module_.literal(type.length),
          .stride = matrix.is_row_major ? ir::byte_size(type.scalar) : matrix.stride};
}

ir::DataType Types::struct_data_type(const TypeInfo& type, bool has_layout) {
  ir::DataType data{.kind = DataKind::Struct, .has_layout = has_layout, .is_block = type.is_block};
  data.name = index_.name(*type.definition);
  data.members.resize(type.length, {.offset = has_layout ? kNone : 0});
  std::vector<MatrixLayout> matrices(type.length);
  index_.for_each_annotation(*type.definition, [&](const Annotation& annotation) {
    if (annotation.member == kNone) return;
    require(annotation.member < type.length, "a decoration or name is for a member that the struct lacks");
    ir::Member& member = data.members[annotation.member];
    switch (annotation.decoration) {
      case Annotation::kName: member.name = string_in(annotation.literals); break;
      case spv::DecorationMatrixStride: matrices[annotation.member].stride = annotation.literal(); break;
      case spv::DecorationRowMajor: matrices[annotation.member].is_row_major = true; break;
      case spv::DecorationColMajor: break;
      case spv::DecorationOffset:
        if (has_layout) member.offset = annotation.literal();
        // Elsewhere it places an output block's member in a transform feedback buffer.
        if (has_layout || !type.is_block) break;
        [[fallthrough]];
      default: member.decorations.push_back(kept_decoration(annotation));
    }
  });
  for (u32 i = 0; i < type.length; ++i) {
    if (data.members[i].offset == kNone) fail_invalid("member {} of %{} has no Offset", i, type.definition->id);
    data.members[i].type = data_type(*type.fields[i].type, has_layout, matrices[i]);
  }
  return data;
}

void Types::finish() {
  while (!unfinished_addresses_.empty()) {
    const TypeInfo& address = *unfinished_addresses_.back();
    unfinished_addresses_.pop_back();
    require(!pointee(address).has_refs, "a buffer device address points to an image, sampler or logical pointer");
    const ir::DataTypeId element = data_type(pointee(address), true);
    module_.types[address.data_types[0]].element = element;
  }
}

}  // namespace weft::spirv
