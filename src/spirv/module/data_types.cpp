// SPIR-V's types as the types of memory. Each is made when something first needs it.
#include "spirv/module/types.h"

namespace weft::spirv {

ir::Decoration kept_decoration(const Annotation& annotation) {
  ir::Decoration kept(1 + annotation.literals.size(), annotation.decoration);
  std::copy(annotation.literals.begin(), annotation.literals.end(), kept.begin() + 1);
  return kept;
}

std::vector<Types::MatrixLayout> Types::member_layouts(const Definition& type) const {
  std::vector<MatrixLayout> layouts(type.instruction.size() - 2);
  index_.for_each_annotation(type, [&](const Annotation& annotation) {
    if (annotation.member >= layouts.size()) return;
    if (annotation.decoration == spv::DecorationMatrixStride) layouts[annotation.member].stride = annotation.literal();
    layouts[annotation.member].is_row_major |= annotation.decoration == spv::DecorationRowMajor;
  });
  return layouts;
}

// Before any type is read, since a pointer's type may come before the struct that gives its pointee a layout.
void Types::find_matrix_layouts() {
  for (const Instruction in : index_.globals) {
    if (in.opcode() != spv::OpTypeStruct) continue;
    index_.current = in;
    const std::vector<MatrixLayout> layouts = member_layouts(index_[in[1]]);
    for (u32 i = 0; i < layouts.size(); ++i) {
      const Definition* part = layouts[i].stride != 0 ? index_.find(in[2 + i]) : nullptr;
      for (; part != nullptr; part = index_.find(part->instruction[2])) {
        const u32 opcode = part->opcode();
        const bool is_affected = opcode == spv::OpTypeArray || opcode == spv::OpTypeRuntimeArray ||
                                 opcode == spv::OpTypeMatrix ||
                                 (opcode == spv::OpTypeVector && layouts[i].is_row_major);
        if (!is_affected || !matrix_parts_.try_emplace({part->id, layouts[i]}).second) break;
        index_.spend(16);
      }
    }
  }
  index_.current = {};
}

void Types::append_matrix_layouts(const TypeInfo& type, std::vector<ir::DataTypeId>& layouts) {
  const u32 id = type.definition->id;
  for (auto part = matrix_parts_.lower_bound({id, {}}); part != matrix_parts_.end() && part->first.first == id; ++part)
    layouts.push_back(data_type(type, true, part->first.second));
  index_.spend(layouts.size());
}

ir::DataTypeId Types::data_type(const TypeInfo& type, bool has_layout) { return data_type(type, has_layout, {}); }

ir::DataTypeId Types::data_type(const TypeInfo& type, bool has_layout, MatrixLayout matrix) {
  const auto part = has_layout ? matrix_parts_.find({type.definition->id, matrix}) : matrix_parts_.end();
  const bool is_part = part != matrix_parts_.end();
  ir::DataTypeId& known =
      is_part ? part->second : type.data_types[has_layout && (type.is_aggregate() || type.carries_layout)];
  if (known) return known;

  index_.spend(sizeof(ir::DataType) / 4);
  known = module_.types.add(make_data_type(type, has_layout, is_part ? matrix : MatrixLayout()));
  if (module_.types[known].kind == DataKind::Address) unfinished_addresses_.emplace_back(known, &type);
  return known;
}

ir::DataType Types::make_data_type(const TypeInfo& type, bool has_layout, MatrixLayout matrix) {
  switch (type.opcode) {
    case spv::OpTypeBool:
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return {.kind = DataKind::Scalar, .scalar = type.scalar, .is_signed = type.is_signed};
    case spv::OpTypeVector:
    case spv::OpTypeMatrix: {
      const bool is_matrix = type.is(spv::OpTypeMatrix);
      const bool steps_by_scalars = is_matrix && matrix.is_row_major;
      return {.kind = is_matrix ? DataKind::Matrix : DataKind::Vector,
              .has_layout = matrix.stride != 0,
              .element = data_type(*type.element, has_layout, matrix),
              .length = module_.literal(type.length),
              .stride = steps_by_scalars ? ir::byte_size(type.scalar) : matrix.stride};
    }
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
    case spv::OpTypePointer: return address_data_type(type, has_layout);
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

// A buffer has room only for the address, but the shader's own memory keeps the layout's number too.
ir::DataType Types::address_data_type(const TypeInfo& type, bool has_layout) {
  if (!type.is_address()) fail_invalid("this memory cannot hold a logical pointer");
  if (has_layout || !type.carries_layout)
    return {.kind = DataKind::Address, .scalar = ir::Type::I64, .stride = type.stride};
  return {.kind = DataKind::Struct,
          .members = {{.name = "address", .type = data_type(type, true)},
                      {.name = "layout", .type = module_.types.add({.scalar = ir::Type::I32})}}};
}

ir::DataType Types::struct_data_type(const TypeInfo& type, bool has_layout) {
  ir::DataType data{.kind = DataKind::Struct,
                    .has_layout = has_layout,
                    .is_block = type.is_block && (has_layout || type.is_stage_block)};
  data.name = index_.name(*type.definition);
  data.members.resize(type.length, {.offset = has_layout ? kNone : 0});
  const std::vector<MatrixLayout> matrices = member_layouts(*type.definition);
  index_.for_each_annotation(*type.definition, [&](const Annotation& annotation) {
    if (annotation.member == kNone) return;
    require(annotation.member < type.length, "a decoration or name is for a member that the struct lacks");
    ir::Member& member = data.members[annotation.member];
    switch (annotation.decoration) {
      case Annotation::kName: member.name = string_in(annotation.literals); break;
      case spv::DecorationMatrixStride:
      case spv::DecorationRowMajor:
      case spv::DecorationColMajor: break;
      case spv::DecorationOffset:
        if (has_layout) member.offset = annotation.literal();
        // Elsewhere it places an output block's member in a transform feedback buffer.
        if (has_layout || !data.is_block) break;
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

void Types::finish(bool lists_neighbours) {
  while (!unfinished_addresses_.empty()) {
    const auto [id, address] = unfinished_addresses_.back();
    unfinished_addresses_.pop_back();
    require(!pointee(*address).has_refs, "a buffer device address points to an image, sampler or logical pointer");
    const TypeInfo& target = pointee(*address);
    ir::DataTypeId element = data_type(target, true);
    if (lists_neighbours && address->stride != 0 && !target.is_block && !target.is_unsized)
      element = module_.types.add(
          {.kind = DataKind::RuntimeArray, .has_layout = true, .element = element, .stride = address->stride});
    module_.types[id].element = element;
  }
}

}  // namespace weft::spirv
