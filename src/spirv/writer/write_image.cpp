// Image ops.
#include <algorithm>

#include "ir/image_shape.h"
#include "spirv/writer/function_writer.h"

namespace weft::spirv {

/// Takes one image op's operands from first to last.
class FunctionWriter::ImageWriter {
 public:
  ImageWriter(FunctionWriter& writer, ir::Value value)
      : w_(writer),
        out_(writer.out_),
        value_(value),
        inst_(writer.f_[value]),
        op_(inst_.as<ir::ImageOp>()),
        rest_(inst_.args) {
    const ir::DataTypeId data = w_.pointees_.grow_to(inst_.ref()).data;
    if (!data) w_.refuse(inst_);
    is_combined_ = w_.module_.types[data].kind == ir::DataType::Kind::SampledImage;
    image_ = is_combined_ ? w_.module_.types[data].element : data;
    is_signed_ = w_.module_.types[image_].image.is_signed != 0;
  }

  void write() {
    const bool is_filtered = ir::info(inst_.op).operands().starts_with("rr");
    operands_.push_back(is_filtered ? sampled_image() : image());
    rest_ = rest_.subspan(is_filtered ? 2 : 1);
    switch (inst_.op) {
      case ir::Op::ImageLevels: w_.ids_[value_] = w_.emit(spv::OpImageQueryLevels, w_.word_type(), operands_); return;
      case ir::Op::ImageSamples: w_.ids_[value_] = w_.emit(spv::OpImageQuerySamples, w_.word_type(), operands_); return;
      case ir::Op::ImageSize:
        if (has(ir::kImageLod)) operands_.push_back(take(1));
        return finish(has(ir::kImageLod) ? spv::OpImageQuerySizeLod : spv::OpImageQuerySize, ir::Type::I32, false,
                      size_count(op_));
      default: break;
    }
    operands_.push_back(take(coordinate_count(inst_.op, op_), op_.dim == ir::Dim::Subpass));
    if (inst_.op == ir::Op::ImageLod) return finish(spv::OpImageQueryLod, ir::Type::F32, false, 2);
    if (inst_.op == ir::Op::ImageStore) operands_.push_back(components(rest_.last(4), is_signed_));
    if (has(ir::kImageCompare)) {
      operands_.push_back(take(1));
    } else if (inst_.op == ir::Op::ImageGather) {
      operands_.push_back(out_.word(op_.component));
    }
    add_image_operands();
    if (inst_.op == ir::Op::ImageStore) return w_.code_.add(spv::OpImageWrite, operands_);
    finish(read_opcode(), op_.texel, is_signed_, inst_.op == ir::Op::ImageSample && has(ir::kImageCompare) ? 1 : 4);
  }

  u32 texel_pointer() {
    rest_ = rest_.subspan(1);
    const u32 image = w_.pointer(inst_.ref());
    return marked(
        w_.emit(spv::OpImageTexelPointer, w_.type_of(value_),
                {image, take(coordinate_count(inst_.op, op_)), has(ir::kImageSample) ? take(1) : out_.word(0)}));
  }

 private:
  bool has(u32 operands) const { return (op_.operands & operands) != 0; }

  u32 marked(u32 id) {
    const auto is_non_uniform = [&](ir::Value arg) {
      return w_.f_.type(arg) == ir::Type::Ref && w_.pointees_[arg].is_non_uniform;
    };
    if (std::ranges::any_of(inst_.args, is_non_uniform)) out_.decorate(id, {spv::DecorationNonUniform});
    return id;
  }

  u32 load(ir::Value ref) { return marked(w_.emit(spv::OpLoad, w_.pointees_.grow_to(ref).type, {w_.pointer(ref)})); }

  u32 image() {
    const u32 loaded = load(inst_.ref());
    return is_combined_ ? marked(w_.emit(spv::OpImage, w_.declarations_.type(image_), {loaded})) : loaded;
  }

  u32 sampled_image() {
    if (inst_.ref() == inst_.sampler()) return load(inst_.ref());
    const u32 type = out_.type(spv::OpTypeSampledImage, {w_.declarations_.type(image_)});
    return marked(w_.emit(spv::OpSampledImage, type, {image(), load(inst_.sampler())}));
  }

  bool are_literal(std::span<const ir::Value> values) const {
    return std::ranges::all_of(values, [&](ir::Value value) { return w_.f_[value].op == ir::Op::Const; });
  }

  bool are_constant(std::span<const ir::Value> values) const {
    return std::ranges::all_of(values, [&](ir::Value v) {
      return are_literal({&v, 1}) || w_.f_[v].op == ir::Op::Spec;
    });
  }

  /// A scalar or a vector, which is a constant where it can be.
  u32 components(std::span<const ir::Value> values, bool is_signed) {
    const ir::Type type = w_.f_.type(values[0]);
    is_signed &= ir::is_int(type);
    if (!is_signed && !are_constant(values)) return w_.gather(values);
    std::vector<u32> parts;
    for (const ir::Value value : values) parts.push_back(w_.stored_form(value, is_signed));
    const u32 scalar = out_.scalar_type(type, is_signed);
    if (parts.size() == 1 || !are_constant(values)) return w_.vector_of(scalar, parts);
    return composite(values, out_.vector_type(scalar, parts.size()), parts);
  }

  u32 composite(std::span<const ir::Value> scalars, u32 type, Words parts) {
    return out_.constant(are_literal(scalars) ? spv::OpConstantComposite : spv::OpSpecConstantComposite, type, parts);
  }

  u32 take(u32 count, bool is_signed = false) {
    return components(std::exchange(rest_, rest_.subspan(count)).first(count), is_signed);
  }

  u32 take_offsets() {
    const std::span<const ir::Value> scalars = rest_.first(8);
    if (!are_constant(scalars)) fail_unsupported("gather offsets that are not constants cannot be written");
    const u32 pair = out_.vector_type(out_.scalar_type(ir::Type::I32, true), 2);
    return composite(scalars, out_.type(spv::OpTypeArray, {pair, out_.word(4)}),
                     {take(2, true), take(2, true), take(2, true), take(2, true)});
  }

  void add_image_operands() {
    const size_t mask_at = operands_.size();
    operands_.push_back(0);
    const auto add = [&](u32 bit, u32 id) {
      operands_[mask_at] |= bit;
      if (id != 0) operands_.push_back(id);
    };
    const u32 axes = axis_count(op_.dim);
    if (has(ir::kImageBias)) add(spv::ImageOperandsBiasMask, take(1));
    if (has(ir::kImageLod)) add(spv::ImageOperandsLodMask, take(1));
    for (u32 direction = 0; direction < 2 && has(ir::kImageGrad); ++direction)
      add(spv::ImageOperandsGradMask, take(axes));
    if (has(ir::kImageOffset)) {
      const u32 bit =
          are_constant(rest_.first(axes)) ? spv::ImageOperandsConstOffsetMask : spv::ImageOperandsOffsetMask;
      add(bit, take(axes, true));
    }
    if (has(ir::kImageOffsets)) add(spv::ImageOperandsConstOffsetsMask, take_offsets());
    if (has(ir::kImageSample)) add(spv::ImageOperandsSampleMask, take(1));
    if (has(ir::kImageMinLod)) add(spv::ImageOperandsMinLodMask, take(1));
    // As with buffers, a barrier orders every access that it can.
    const bool writes = inst_.op == ir::Op::ImageStore;
    if (out_.preamble.memory_model == spv::MemoryModelVulkan && (writes || inst_.op == ir::Op::ImageLoad)) {
      add(spv::ImageOperandsNonPrivateTexelMask, 0);
      const u32 shares = writes ? spv::ImageOperandsMakeTexelAvailableMask : spv::ImageOperandsMakeTexelVisibleMask;
      if ((inst_.flags & ir::kVolatile) != 0) add(shares | spv::ImageOperandsVolatileTexelMask, w_.visibility_scope());
    }
    if (is_signed_ != (op_.is_signed != 0))
      add(is_signed_ ? spv::ImageOperandsZeroExtendMask : spv::ImageOperandsSignExtendMask, 0);
    if (operands_[mask_at] == 0) operands_.pop_back();
  }

  u32 read_opcode() const {
    if (inst_.op == ir::Op::ImageFetch) return spv::OpImageFetch;
    if (inst_.op == ir::Op::ImageLoad) return spv::OpImageRead;
    if (inst_.op == ir::Op::ImageGather) return has(ir::kImageCompare) ? spv::OpImageDrefGather : spv::OpImageGather;
    if (has(ir::kImageLod | ir::kImageGrad))
      return has(ir::kImageCompare) ? spv::OpImageSampleDrefExplicitLod : spv::OpImageSampleExplicitLod;
    return has(ir::kImageCompare) ? spv::OpImageSampleDrefImplicitLod : spv::OpImageSampleImplicitLod;
  }

  void finish(u32 opcode, ir::Type type, bool is_signed, u32 count) {
    const u32 scalar = out_.scalar_type(type, is_signed);
    const u32 result = w_.with_precision(w_.emit(opcode, out_.vector_type(scalar, count), operands_), inst_);
    if (count > 1 && !is_signed) return w_.define_components(result, inst_.results.to_vector(), count);
    for (u32 i = 0; i < std::min(count, inst_.results.size()); ++i)
      w_.ids_[inst_.results[i]] =
          w_.from_stored_form(count == 1 ? result : w_.extract(scalar, result, i), type, is_signed);
  }

  FunctionWriter& w_;
  Assembler& out_;
  const ir::Value value_;
  const ir::Inst& inst_;
  const ir::ImageOp op_;
  std::span<const ir::Value> rest_;
  ir::DataTypeId image_;
  bool is_combined_ = false;
  bool is_signed_ = false;  // as the image is declared
  std::vector<u32> operands_;
};

void FunctionWriter::write_image(ir::Value value) { ImageWriter(*this, value).write(); }
u32 FunctionWriter::write_texel_pointer(ir::Value ref) { return ImageWriter(*this, ref).texel_pointer(); }

}  // namespace weft::spirv
