#include "builtins/images/image_call.h"

#include "ir/abi.h"

namespace weft::builtins {
namespace {

HostStruct<abi::ImageView> view_in(const ULong& address) {
  const auto descriptor = HostStruct<abi::Descriptor>::at(address);
  return HostStruct<abi::ImageView>::at(descriptor(descriptor->image));
}

bool may_be_nonzero(ir::Args operand) { return !operand.empty() && known(lang::wrap<Int>(operand[0])) != 0U; }

}  // namespace

ImageCall::ImageCall(ir::Op op, const ir::ImageOp& kind, const ULong& descriptor, ir::Args operands)
    : image(kind), view(view_in(descriptor)), coordinates(operands) {
  // The coordinates are what is left when the rest has been taken from the end.
  const auto take = [this](bool is_present, size_t count) {
    const ir::Args taken = coordinates.last(is_present ? count : 0);
    coordinates = coordinates.first(coordinates.size() - taken.size());
    return taken;
  };
  const auto has = [this](ir::ImageOperand operand) { return (image.operands & operand) != 0; };
  texel = take(op == ir::Op::ImageStore, 4);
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

Ints ImageCall::queried_extent() const {
  Ints first = tabulate(axis_count(), [&](u32 axis) { return view.number(view->extent[axis]); });
  if (!may_be_nonzero(lod)) return first;
  const Ints scaled = level_extent(lang::wrap<Int>(lod[0]));
  // The null image stays empty.
  return tabulate(first.size(), [&](u32 axis) { return min(first[axis], scaled[axis]); });
}

Ints ImageCall::strides(const Ints& extent) const {
  Ints steps{Int(1)};
  if (extent.size() > 1) steps.push_back(extent[0] + view.number(view->row_padding));
  if (extent.size() > 2) steps.push_back(steps[1] * extent[1]);
  return steps;
}

ImageCall::Address ImageCall::address(u32 bytes) const {
  Ints at = wrap_all<Int>(coordinates.first(axis_count())), extent = queried_extent();
  for (u32 axis = 0; axis < offset.size(); ++axis) at[axis] += lang::wrap<Int>(offset[axis]);
  // Every texel has a sample 0, and `texel` names it even in an image that has no other.
  if (may_be_nonzero(sample)) {
    at.push_back(lang::wrap<Int>(sample[0]));
    extent.push_back(view.number(view->extent[2]));
  }
  // A view of another format is empty, which keeps the access within its memory.
  if (bytes != 0) extent[0] = select(view(view->texel.bytes) == bytes, extent[0], 0);

  Int origin = 0;
  Bool is_inside = true;
  if (may_be_nonzero(lod)) {
    const Int level = lang::wrap<Int>(lod[0]);
    is_inside = unsigned_less(level, view.number(view->levels));
    origin = view.element(view->level_offsets, level & abi::kMaxImageLevels);
  }
  if (image.is_arrayed != 0 || is_cube()) {
    const Int layer = lang::wrap<Int>(coordinates.back());
    is_inside &= unsigned_less(layer, view.number(view->layers));
    origin += layer * view.number(view->layer_pitch);
  }
  for (size_t axis = at.size(); axis-- > 0;) is_inside &= unsigned_less(at[axis], extent[axis]);
  return {origin + linear_index(at, strides(extent)), is_inside};
}

Int linear_index(const Ints& at, const Ints& strides) {
  Int rows = 0;
  for (u32 axis = 1; axis < at.size(); ++axis) rows += at[axis] * strides[axis];
  return rows + at[0];
}

}  // namespace weft::builtins
