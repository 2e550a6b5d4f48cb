#include "builtins/image.h"

#include <algorithm>

#include "builtins/sampling.h"
#include "builtins/sampling_lod.h"
#include "builtins/texel.h"
#include "ir/fail.h"

namespace weft::builtins {
namespace {

using ImageValues = std::vector<ir::Value>;

/// Along each axis, at the op's level or else the first.
Ints queried_extent(const ImageCall& call) {
  Ints first = tabulate(call.axis_count(), [&](u32 axis) { return call.view.number(call.view->extent[axis]); });
  if (call.lod.empty() || known(lang::wrap<Int>(call.lod[0])) == 0U) return first;
  const Ints scaled = call.level_extent(lang::wrap<Int>(call.lod[0]));
  // The null image stays empty.
  return tabulate(first.size(), [&](u32 axis) { return min(first[axis], scaled[axis]); });
}

/// The texel that integer coordinates name. `bytes`, unless 0, is the size that the code takes a texel to have.
TexelPlace addressed_texel(const ImageCall& call, u32 bytes, ir::Flags flags) {
  const Record<abi::ImageView>& view = call.view;
  Ints at = wrap_all<Int>(call.coordinates.first(call.axis_count())), extent = queried_extent(call);
  for (u32 axis = 0; axis < call.offset.size(); ++axis) at[axis] += lang::wrap<Int>(call.offset[axis]);
  // Every texel has a sample 0, and `texel` names it even in an image that has no other.
  if (!call.sample.empty() && known(lang::wrap<Int>(call.sample[0])) != 0U) {
    at.push_back(lang::wrap<Int>(call.sample[0]));
    extent.push_back(view.number(view->extent[2]));
  }
  // A view of another format is empty, which keeps the access within its memory.
  if (bytes != 0) extent[0] = select(view(view->texel.bytes) == bytes, extent[0], 0);

  Int origin = 0;
  Bool is_inside = true;
  if (!call.lod.empty() && known(lang::wrap<Int>(call.lod[0])) != 0U) {
    const Int level = lang::wrap<Int>(call.lod[0]);
    is_inside = unsigned_less(level, view.number(view->levels));
    origin = view.element(view->level_offsets, select(is_inside, level, 0));
  }
  if (call.image.is_arrayed != 0 || call.is_cube()) {
    const Int layer = lang::wrap<Int>(call.coordinates.back());
    is_inside &= unsigned_less(layer, view.number(view->layers));
    origin += layer * view.number(view->layer_pitch);
  }
  for (size_t axis = at.size(); axis-- > 0;) is_inside &= unsigned_less(at[axis], extent[axis]);
  const ir::Access access{.is_coherent = (flags & ir::kVolatile) != 0, .object = call.variable};
  return {view(view->data), origin + linear_index(at, extent), is_inside, access, flags};
}

ImageValues read_texel(const ImageCall& call, const TexelCodec& codec, const TexelPlace& place) {
  return call.image.texel == ir::Type::I32 ? unwrap_all(codec.read_integers(place))
                                           : unwrap_all(codec.read_floats(place));
}

// Some compilers guess a sampled image's format from its type, so only the view is believed.
ImageValues fetch_texel(const ImageCall& call) {
  TexelPlace place = addressed_texel(call, 0, 0);
  place.access.space = ir::Space::Constant;
  return read_texel(call, {call.view.part(call.view->texel), TexelCodec::Usage::Sampled}, place);
}

ImageValues access_storage(const ImageCall& call, ir::Flags flags) {
  const ir::Format* format = ir::find_spirv_format(call.image.format);
  if (format == nullptr && call.image.format != 0)
    fail_unsupported("SPIR-V image format {} is not supported", call.image.format);
  const abi::TexelLayout named = format != nullptr ? texel_layout(*format) : abi::TexelLayout();
  const TexelCodec codec(format != nullptr ? Record(named) : call.view.part(call.view->texel),
                         TexelCodec::Usage::Storage);
  const TexelPlace place = addressed_texel(call, format != nullptr ? format->bytes : 0, flags & ir::kVolatile);
  if (call.texel.empty()) return read_texel(call, codec, place);
  if (call.image.texel == ir::Type::I32) {
    codec.write(place, wrap_all<UInt>(call.texel));
  } else {
    codec.write(place, wrap_all<Float>(call.texel));
  }
  return {};
}

ImageValues query_size(const ImageCall& call) {
  Ints size = queried_extent(call);
  if (call.image.is_arrayed != 0) size.push_back(convert<i32>(call.view(call.view->layers) / (call.is_cube() ? 6 : 1)));
  return unwrap_all(size);
}

ImageValues query_lod(const ImageCall& call) {
  const LevelChoice choice = choose_level(call);
  return unwrap_all(Floats{choice.level, choice.lod});
}

ImageValues values_of_image_op(const ir::Inst& inst, const ImageCall& call) {
  switch (inst.op) {
    case ir::Op::ImageSample: return sample_image(call);
    case ir::Op::ImageGather: return gather_image(call);
    case ir::Op::ImageLod: return query_lod(call);
    case ir::Op::ImageFetch: return fetch_texel(call);
    case ir::Op::ImageSize: return query_size(call);
    case ir::Op::ImageLevels: return {lang::unwrap(call.view(call.view->levels))};
    case ir::Op::ImageSamples: return {lang::unwrap(call.view(call.view->extent[2]))};
    default: return access_storage(call, inst.flags);
  }
}

}  // namespace

ImageResults expand_image_op(ir::Builder& builder, const ir::Inst& inst, ir::Args args) {
  const lang::Scope scope(builder);
  const ImageValues values = values_of_image_op(inst, ImageCall(inst, args));
  ImageResults results;
  // A comparison's one value stands for all four.
  if (values.size() == 1) results.fill(values[0]);
  std::copy(values.begin(), values.end(), results.begin());
  return results;
}

ir::Value expand_image_atomic(ir::Builder& builder, const ir::Inst& texel, ir::Args texel_args, const ir::Inst& atomic,
                              ir::Value value, ir::Value comparand) {
  const lang::Scope scope(builder);
  constexpr u32 kBytes = 4;
  TexelPlace place = addressed_texel(ImageCall(texel, texel_args), kBytes, ir::kVolatile);
  place.access.atomic = atomic.as<ir::Atomic>().kind;
  return builder.emit(
      ir::Op::AtomicAt, atomic.type,
      {lang::unwrap(place.data), lang::unwrap(place.index * kBytes), lang::unwrap(place.is_inside), value, comparand},
      to_imm(place.access), atomic.flags);
}

}  // namespace weft::builtins
