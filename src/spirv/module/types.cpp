#include "spirv/module/types.h"

#include <algorithm>

#include "spirv/opcodes.h"

namespace weft::spirv {
namespace {

constexpr u32 kMaxTypeDepth = 255;
constexpr u32 kMaxRefsInAValue = 1024;

u32 saturated_count(u64 count) { return static_cast<u32>(std::min<u64>(count, 1U << 30)); }

void describe_number(Instruction in, TypeInfo& type) {
  const bool is_float = in.opcode() == spv::OpTypeFloat;
  if (is_float && in.size() > 3) fail_unsupported("floats with an encoding other than IEEE 754 are not supported");
  type.scalar = is_float ? ir::float_type(in[2]) : ir::int_type(in[2]);
  if (ir::bit_width(type.scalar) != in[2]) fail_unsupported("{}-bit numbers of this kind are not supported", in[2]);
  type.is_signed = !is_float && in[3] != 0;
}

}  // namespace

TypeInfo::Field TypeInfo::part(u64 at) const {
  require(is_composite(), "an index steps into something that is not a composite");
  if (at >= length && (length != 0 || element == nullptr))
    fail_invalid("the type %{} has no part {}", definition->id, at);
  return element != nullptr ? Field{element, static_cast<u32>(at * element->count)} : fields[at];
}

ir::ImageOp image_op_of(const TypeInfo& image) {
  constexpr u32 kLastFormat = spv::ImageFormatR8ui;
  const Instruction in = image.definition->instruction;
  const u32* const number = std::ranges::find(kDimNumbers, in[3]);
  if (number == std::end(kDimNumbers)) fail_unsupported("images of Dim {} are not supported", in[3]);
  if (in[8] > kLastFormat) fail_unsupported("the image format numbered {} is not supported", in[8]);
  const auto dim = static_cast<ir::Dim>(number - kDimNumbers);
  require(in[5] == 0 || (dim != ir::Dim::D3 && dim < ir::Dim::Buffer), "a 3D, buffer or subpass image is arrayed");
  return {.dim = dim,
          .is_arrayed = in[5] != 0,
          .texel = image.element->scalar,
          .is_signed = image.element->is_signed,
          .format = static_cast<u8>(in[8])};
}

Types::Types(Index& index, ir::Module& module, u32 most_unboxed)
    : index_(index), module_(module), most_unboxed_(most_unboxed) {
  if (index.has_matrix_strides) find_matrix_layouts();
}

void Types::add(Instruction instruction, ir::SpecId array_length) {
  Definition& definition = index_[instruction[1]];
  if (instruction.opcode() == spv::OpTypeForwardPointer) {
    require(definition.opcode() == spv::OpTypePointer, "a forward pointer is never defined as a pointer");
    return add(definition.instruction);
  }
  if (definition.entry != kNone) return;

  TypeInfo type{.definition = &definition, .opcode = instruction.opcode(), .count = 1, .array_length = array_length};
  index_.for_each_annotation(definition, [&](const Annotation& annotation) {
    if (annotation.member != kNone) return;
    if (annotation.decoration == spv::DecorationArrayStride) type.stride = annotation.literal();
    type.is_buffer_block |= annotation.decoration == spv::DecorationBufferBlock;
    type.is_block |= type.is_buffer_block || annotation.decoration == spv::DecorationBlock;
  });
  require(!type.is_block || type.is(spv::OpTypeStruct), "a block is not a struct");
  describe(instruction, type);
  type.is_boxed |= type.is_unsized || type.count > (type.has_refs ? kMaxRefsInAValue : most_unboxed_);
  if (type.is_aggregate() && type.element != nullptr && type.stride != 0) {
    u32& known = type.element->array_stride;
    known = known == 0 || known == type.stride ? type.stride : kNone;
  }
  definition.entry = static_cast<u32>(table_.size());
  table_.push_back(&storage_.emplace_back(std::move(type)));
}

void Types::describe(Instruction in, TypeInfo& type) const {
  switch (in.opcode()) {
    case spv::OpTypeVoid:
    case spv::OpTypeFunction: type.count = 0; return;
    case spv::OpTypeBool: type.scalar = ir::Type::Bool; return;
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return describe_number(in, type);
    case spv::OpTypeVector:
    case spv::OpTypeMatrix: {
      const TypeInfo& element = part_type(in[2], type);
      require(in[3] >= 2 && in[3] <= 4, "a vector or matrix does not have 2 to 4 parts");
      require(type.is(spv::OpTypeVector) ? element.is_scalar()
                                         : element.is(spv::OpTypeVector) && ir::is_float(element.scalar),
              "a vector is not of scalars, or a matrix of float vectors");
      type.scalar = element.scalar;
      type.is_signed = element.is_signed;
      return describe_sequence(element, in[3], type);
    }
    case spv::OpTypeArray: {
      const ir::SpecValue& length = module_.spec_values[type.array_length];
      type.is_boxed = length.op != ir::Op::Const;
      require(ir::is_int(length.type) && (type.is_boxed || (length.bits != 0 && length.bits <= kNone)),
              "an array's length is not a positive 32-bit number");
      return describe_sequence(part_type(in[2], type), type.is_boxed ? 0 : length.bits, type);
    }
    case spv::OpTypeRuntimeArray: type.is_unsized = true; return describe_sequence(part_type(in[2], type), 0, type);
    case spv::OpTypeStruct: return describe_struct(in, type);
    case spv::OpTypePointer: {
      type.storage = in[2];
      const auto part = matrix_parts_.lower_bound({in[3], {}});
      type.carries_layout = part != matrix_parts_.end() && part->first.first == in[3] &&
                            (is_laid_out_class(type.storage) || type.storage == spv::StorageClassWorkgroup);
      type.count += type.carries_layout;
      type.has_refs = !type.is_address();
      type.scalar = type.is_address() ? ir::Type::I64 : ir::Type::Ref;
      return;
    }
    case spv::OpTypeImage:
      type.element = &(*this)[in[2]];
      require(type.element->is_scalar(), "an image's texels are not scalars");
      if (ir::bit_width(type.element->scalar) != 32) fail_unsupported("only images of 32-bit texels are supported");
      break;
    case spv::OpTypeSampledImage:
      type.element = &(*this)[in[2]];
      require(type.element->is(spv::OpTypeImage), "a sampled image is not of an image");
      type.count = 2;  // the image and the sampler
      break;
    default: break;
  }
  type.scalar = ir::Type::Ref;
  type.has_refs = true;
}

const TypeInfo& Types::part_type(u32 id, TypeInfo& whole) const {
  const TypeInfo& part = (*this)[id];
  require(!part.is(spv::OpTypeVoid) && !part.is(spv::OpTypeFunction), "a composite holds void or a function");
  if (part.depth >= kMaxTypeDepth) fail_limit("types nest deeper than the limit of {}", kMaxTypeDepth);
  whole.depth = std::max(whole.depth, part.depth + 1);
  whole.is_boxed |= part.is_boxed;
  whole.is_unsized |= part.is_unsized;
  whole.has_refs |= part.has_refs;
  whole.has_long_array |= part.has_long_array;
  return part;
}

void Types::describe_sequence(const TypeInfo& element, u64 length, TypeInfo& type) const {
  require(!element.is_unsized || element.is_block, "an array's elements hold a runtime array");
  type.element = &element;
  type.has_long_array |= length > 4 && element.count != 0;
  type.length = static_cast<u32>(length);
  type.count = saturated_count(length * element.count);
}

void Types::describe_struct(Instruction in, TypeInfo& type) const {
  type.count = 0;
  type.length = in.size() - 2;
  type.fields.reserve(type.length);
  for (const u32 id : in.from(2)) {
    require(!type.is_unsized, "a runtime array is not its struct's last member");
    const TypeInfo& field = part_type(id, type);
    type.fields.push_back({&field, type.count});
    type.count = saturated_count(u64{type.count} + field.count);
  }
}

const TypeInfo& Types::pointee(const TypeInfo& pointer) const {
  require(pointer.is(spv::OpTypePointer), "an operand should be a pointer");
  return (*this)[pointer.definition->instruction[3]];
}

void Types::append_value_types(const TypeInfo& type, std::vector<ir::Type>& types) const {
  index_.spend(1);
  if (type.is_boxed) {
    types.push_back(ir::Type::Ref);
  } else if (type.is_aggregate()) {
    for (u32 i = 0; i < type.length; ++i) append_value_types(*type.part(i).type, types);
  } else if (type.carries_layout) {
    types.insert(types.end(), {type.scalar, ir::Type::I32});
  } else {
    types.insert(types.end(), type.count, type.scalar);
  }
}

bool Types::have_same_shape(const TypeInfo& a, const TypeInfo& b) const {
  index_.spend(1);
  if (&a == &b) return true;
  if (a.opcode != b.opcode || a.scalar != b.scalar || a.length != b.length || a.storage != b.storage) return false;
  switch (a.opcode) {
    case spv::OpTypePointer:
      return (a.is_address() && !a.carries_layout && !b.carries_layout) || &pointee(a) == &pointee(b);
    case spv::OpTypeImage: return ir::to_imm(image_op_of(a)) == ir::to_imm(image_op_of(b));
    case spv::OpTypeStruct:
      return std::ranges::equal(a.fields, b.fields, [&](const TypeInfo::Field& x, const TypeInfo::Field& y) {
        return have_same_shape(*x.type, *y.type);
      });
    default:
      if (a.length == 0 && a.array_length != b.array_length) return false;
      return a.element == nullptr || have_same_shape(*a.element, *b.element);
  }
}

}  // namespace weft::spirv
