#include "builtins/image_call.h"

#include "ir/abi.h"
#include "ir/fail.h"

namespace weft::builtins {
namespace {

template <class T>
Record<T> described_by(ir::Value ref, const T* abi::Descriptor::*member, const T& stand_in) {
  const abi::Descriptor fields;
  const Record descriptor(lang::wrap<ULong>(lang::builder().emit(ir::Op::Descriptor, ir::Type::I64, {ref})), fields);
  return {descriptor(fields.*member), stand_in};
}

ir::VariableId variable_behind(ir::Value ref) {
  const ir::Builder& b = lang::builder();
  while (b[ref].op == ir::Op::Element) ref = b[ref].args[0];
  return b[ref].op == ir::Op::Variable ? ir::VariableId(b[ref].imm) : ir::VariableId();
}

}  // namespace

ImageCall::ImageCall(const ir::Inst& inst, ir::Args args)
    : image(inst.as<ir::ImageOp>()),
      variable(variable_behind(args[0])),
      view(described_by(args[0], &abi::Descriptor::image, abi::kNullImage)),
      sampler(abi::kDefaultSampler) {
  if (image.texel != ir::Type::F32 && image.texel != ir::Type::I32)
    fail_unsupported("images of {} texels are not supported", name_of(image.texel));
  const bool has_sampler = info(inst.op).operands().starts_with("rr");
  if (has_sampler) sampler = described_by(args[1], &abi::Descriptor::sampler, abi::kDefaultSampler);

  // The coordinates are what is left when the rest has been taken from the end.
  coordinates = args.subspan(has_sampler ? 2 : 1);
  const auto take = [this](bool is_present, size_t count) {
    const ir::Args taken = coordinates.last(is_present ? count : 0);
    coordinates = coordinates.first(coordinates.size() - taken.size());
    return taken;
  };
  const auto has = [this](ir::ImageOperand operand) { return (image.operands & operand) != 0; };
  if (is_cube() && (has(ir::kImageOffset) || has(ir::kImageOffsets))) fail_invalid("a cube's texels take no offset");
  texel = take(inst.op == ir::Op::ImageStore, 4);
  min_lod = take(has(ir::kImageMinLod), 1);
  sample = take(has(ir::kImageSample), 1);
  offsets = take(has(ir::kImageOffsets), 8);
  offset = take(has(ir::kImageOffset), axis_count());
  gradients = take(has(ir::kImageGrad), is_cube() ? 6 : 2 * axis_count());
  lod = take(has(ir::kImageLod), 1);
  bias = take(has(ir::kImageBias), 1);
  compare = take(has(ir::kImageCompare), 1);
}

u32 ImageCall::axis_count() const {
  return image.dim == ir::Dim::D3 ? 3 : image.dim == ir::Dim::D2 || is_cube() ? 2 : 1;
}

Ints ImageCall::level_extent(const Int& level) const {
  return tabulate(axis_count(), [&](u32 axis) { return max(view.number(view->extent[axis]) >> level, 1); });
}

Int linear_index(const Ints& at, const Ints& extent) {
  Int index = at.back();
  for (size_t axis = at.size() - 1; axis-- > 0;) index = index * extent[axis] + at[axis];
  return index;
}

}  // namespace weft::builtins
