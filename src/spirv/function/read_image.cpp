// Images, texel buffers and samplers.
#include "ir/image_shape.h"
#include "spirv/function/function_reader.h"

namespace weft::spirv {

struct FunctionReader::ImageAccess {
  ir::Op op;
  ir::ImageOp image;
  ir::Flags flags = 0;
  std::vector<ir::Value> args;

  bool is_filtered() const { return op == ir::Op::ImageSample || op == ir::Op::ImageGather || op == ir::Op::ImageLod; }
};

bool FunctionReader::read_image(Instruction in) {
  switch (in.opcode()) {
    case spv::OpSampledImage: {
      const Operand image = operand(in[3]);
      const Operand sampler = operand(in[4]);
      require(result_type(in).is(spv::OpTypeSampledImage) && sampler.type.is(spv::OpTypeSampler),
              "a sampled image is not made from an image and a sampler");
      types_.require_same(*result_type(in).element, image.type);
      const std::span<ir::Value> pair = allocate(2);
      pair[0] = image[0];
      pair[1] = sampler[0];
      define(in, pair);
      break;
    }
    case spv::OpImage: {
      const Operand pair = operand(in[3]);
      require(pair.type.is(spv::OpTypeSampledImage), "an operand should be a sampled image");
      types_.require_same(result_type(in), *pair.type.element);
      define(in, pair.values.first(1));
      break;
    }
    case spv::OpImageFetch:
    case spv::OpImageRead:
    case spv::OpImageWrite: read_texel_access(in); break;
    case spv::OpImageQuerySize:
    case spv::OpImageQuerySizeLod:
    case spv::OpImageQueryLod:
    case spv::OpImageQueryLevels:
    case spv::OpImageQuerySamples: read_image_query(in); break;
    case spv::OpImageTexelPointer: read_texel_pointer(in); break;
    default:
      if (in.opcode() < spv::OpImageSampleImplicitLod || in.opcode() > spv::OpImageDrefGather) return false;
      read_sample(in);
  }
  return true;
}

FunctionReader::ImageAccess FunctionReader::begin_access(ir::Op op, u32 image) {
  ImageAccess access{op};
  const Operand handle = operand(image);
  require(handle.type.is(access.is_filtered() ? spv::OpTypeSampledImage : spv::OpTypeImage),
          "an operand should be an image, with a sampler only where it is filtered");
  access.image = image_op_of(access.is_filtered() ? *handle.type.element : handle.type);
  require(!access.is_filtered() || access.image.dim != ir::Dim::Buffer, "a texel buffer is sampled");
  require(
      access.image.dim != ir::Dim::Subpass || (op == ir::Op::ImageLoad && globals_.module.stage == ir::Stage::Fragment),
      "an input attachment can only be read, by a fragment shader");
  access.args.assign(handle.values.begin(), handle.values.end());
  return access;
}

// SPIR-V allows spare components, and any width.
void FunctionReader::add_components(ImageAccess& access, u32 id, u32 count, bool is_float) {
  const Operand given = operand(id);
  require(!given.type.is_boxed && given.size() >= count, "an image operand has too few components");
  for (ir::Value value : given.values.first(count))
    access.args.push_back(is_float ? alu(ir::Op::F2f, ir::Type::F32, {&value, 1}) : word(value, true));
}

void FunctionReader::add_image_operands(ImageAccess& access, Instruction in, u32 at) {
  const u32 mask = in.optional(at++);
  const u32 axes = axis_count(access.image.dim);
  const auto add = [&](u32 bits, ir::ImageOperand operand, u32 count, bool is_float) {
    if ((mask & bits) == 0) return;
    access.image.operands |= operand;
    add_components(access, in[at++], count, is_float);
  };
  add(spv::ImageOperandsBiasMask, ir::kImageBias, 1, true);
  add(spv::ImageOperandsLodMask, ir::kImageLod, 1, access.is_filtered());
  add(spv::ImageOperandsGradMask, ir::kImageGrad, axes, true);
  add(spv::ImageOperandsGradMask, ir::kImageGrad, axes, true);
  add(spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask, ir::kImageOffset, axes, false);
  add(spv::ImageOperandsConstOffsetsMask, ir::kImageOffsets, 8, false);
  add(spv::ImageOperandsSampleMask, ir::kImageSample, 1, false);
  add(spv::ImageOperandsMinLodMask, ir::kImageMinLod, 1, true);
  if ((mask & spv::ImageOperandsOffsetsMask) != 0) fail_unsupported("the image operand Offsets is not supported");

  u32 allowed = ir::kImageLod | ir::kImageOffset | ir::kImageSample;
  if (access.op == ir::Op::ImageGather) allowed = ir::kImageCompare | ir::kImageOffset | ir::kImageOffsets;
  if (access.op == ir::Op::ImageSample) allowed = ~u32{ir::kImageOffsets | ir::kImageSample};
  require((access.image.operands & ~allowed) == 0, "an image operand does not go with its instruction");
  if ((mask & spv::ImageOperandsSignExtendMask) != 0) access.image.is_signed = 1;
  if ((mask & spv::ImageOperandsZeroExtendMask) != 0) access.image.is_signed = 0;
  constexpr u32 kCoherent = u32{spv::ImageOperandsMakeTexelAvailableMask} | spv::ImageOperandsMakeTexelVisibleMask |
                            spv::ImageOperandsVolatileTexelMask;
  if ((mask & kCoherent) != 0) access.flags = ir::kVolatile;
}

void FunctionReader::finish_access(Instruction in, const ImageAccess& access, ir::Type type, u32 count) {
  const TypeInfo& wanted = result_type(in);
  require(wanted.is_scalar_or_vector() && wanted.count <= count, "an image instruction gives fewer components");
  const std::array types{type, type, type, type};
  const ir::ValueRange results =
      b_.emit_with_results({.op = access.op,
                            .flags = static_cast<ir::Flags>(access.flags | (precision_of(in) & ir::kRelaxed)),
                            .imm = ir::to_imm(access.image),
                            .args = access.args},
                           std::span(types).first(count));
  const std::span<ir::Value> values = allocate(wanted.count);
  for (u32 i = 0; i < values.size(); ++i) {
    values[i] = results[i];
    values[i] = alu(ir::is_float(type) ? ir::Op::F2f : ir::Op::U2u, wanted.scalar, values.subspan(i, 1));
  }
  define(in, values);
}

void FunctionReader::read_sample(Instruction in) {
  const u32 opcode = in.opcode();
  const bool gathers = opcode >= spv::OpImageGather;
  // The eight sampling opcodes count in binary: explicit level, then comparison, then projection.
  const u32 variant = gathers ? 0 : opcode - spv::OpImageSampleImplicitLod;
  const bool compares = (variant & 2) != 0 || opcode == spv::OpImageDrefGather;
  const bool projects = (variant & 4) != 0;

  ImageAccess access = begin_access(gathers ? ir::Op::ImageGather : ir::Op::ImageSample, in[3]);
  require(!gathers || access.image.dim == ir::Dim::D2 || access.image.dim == ir::Dim::Cube,
          "a gather's image is neither 2D nor a cube");
  add_components(access, in[4], coordinate_count(access.op, access.image) + projects, true);
  const ir::Value divisor = access.args.back();
  if (projects) access.args.pop_back();
  u32 at = 5;
  if (compares) {
    access.image.operands = ir::kImageCompare;
    add_components(access, in[at++], 1, true);
  } else if (gathers) {
    const u64 component = globals_.constants.literal(in[at++]);
    require(component < 4, "a gather has no such component");
    access.image.component = static_cast<u8>(component);
  }
  if (projects)
    for (ir::Value& value : std::span(access.args).subspan(2)) value = b_.alu(ir::Op::Fdiv, {value, divisor});
  add_image_operands(access, in, at);
  require(!compares || access.image.texel == ir::Type::F32, "a depth comparison's image is not of floats");
  finish_access(in, access, access.image.texel, 4);
}

void FunctionReader::read_texel_access(Instruction in) {
  const bool writes = in.opcode() == spv::OpImageWrite;
  const u32 first = writes ? 1 : 3;
  ImageAccess access = begin_access(writes                            ? ir::Op::ImageStore
                                    : in.opcode() == spv::OpImageRead ? ir::Op::ImageLoad
                                                                      : ir::Op::ImageFetch,
                                    in[first]);
  add_components(access, in[first + 1], coordinate_count(access.op, access.image), false);
  add_image_operands(access, in, writes ? 4 : 5);
  if (access.op != ir::Op::ImageFetch && index_.has_coherent_memory) access.flags = ir::kVolatile;
  if (!writes) return finish_access(in, access, access.image.texel, 4);

  const u32 given = std::min(types_.of(index_[in[3]]).count, 4U);
  add_components(access, in[3], given, ir::is_float(access.image.texel));
  access.args.insert(access.args.end(), 4 - given, b_.constant(access.image.texel, 0));
  b_.emit(access.op, ir::Type::Void, Values(access.args), ir::to_imm(access.image), access.flags);
}

void FunctionReader::read_image_query(Instruction in) {
  if (in.opcode() == spv::OpImageQueryLod) {
    ImageAccess access = begin_access(ir::Op::ImageLod, in[3]);
    add_components(access, in[4], coordinate_count(access.op, access.image), true);
    return finish_access(in, access, ir::Type::F32, 2);
  }
  if (in.opcode() == spv::OpImageQueryLevels || in.opcode() == spv::OpImageQuerySamples) {
    const ImageAccess access =
        begin_access(in.opcode() == spv::OpImageQueryLevels ? ir::Op::ImageLevels : ir::Op::ImageSamples, in[3]);
    ir::Value count = b_.emit(access.op, ir::Type::I32, Values(access.args), ir::to_imm(access.image));
    return define_checked(in, {alu(ir::Op::U2u, result_type(in).scalar, {&count, 1})});
  }
  ImageAccess access = begin_access(ir::Op::ImageSize, in[3]);
  if (in.opcode() == spv::OpImageQuerySizeLod) {
    access.image.operands = ir::kImageLod;
    add_components(access, in[4], 1, false);
  }
  finish_access(in, access, ir::Type::I32, size_count(access.image));
}

void FunctionReader::read_texel_pointer(Instruction in) {
  const Lvalue image = place(in[3]);
  const TypeInfo& texel = types_.pointee(result_type(in));
  require(image.kind == Lvalue::Kind::Memory && image.type->is(spv::OpTypeImage) &&
              result_type(in).storage == spv::StorageClassImage,
          "a texel pointer does not point into an image");
  types_.require_same(texel, *image.type->element);
  ImageAccess access{.op = ir::Op::Texel, .image = image_op_of(*image.type), .args = {image.ref}};
  require(access.image.dim != ir::Dim::Subpass, "a texel pointer points into an input attachment");
  add_components(access, in[4], coordinate_count(access.op, access.image), false);
  if (globals_.module.types[image.data].is_multisampled) {
    access.image.operands = ir::kImageSample;
    add_components(access, in[5], 1, false);
  }
  const ir::Value ref = b_.emit(access.op, ir::Type::Ref, Values(access.args), ir::to_imm(access.image));
  define(in[2], {.kind = Lvalue::Kind::Texel, .type = &texel, .ref = ref});
}

}  // namespace weft::spirv
