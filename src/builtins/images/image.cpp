#include "builtins/images/image.h"

#include <algorithm>
#include <bit>

#include "base/fail.h"
#include "builtins/images/image_call.h"
#include "builtins/images/texel.h"
#include "ir/abi.h"

namespace weft::builtins {
namespace {

using ImageValues = std::vector<ir::Value>;

ULong descriptor_of(ir::Value ref) {
  return lang::wrap<ULong>(lang::builder().emit(ir::Op::Descriptor, ir::Type::I64, {ref}));
}

ir::VariableId variable_behind(ir::Value ref) {
  const ir::Builder& b = lang::builder();
  while (b[ref].op == ir::Op::Element) ref = b[ref].ref();
  return b[ref].op == ir::Op::Variable ? ir::VariableId(b[ref].imm) : ir::VariableId();
}

/// An op that is done in line, and so has no sampler.
struct InlineCall : ImageCall {
  InlineCall(const ir::Inst& inst, ir::Args args)
      : ImageCall(inst.op, inst.as<ir::ImageOp>(), descriptor_of(args[0]), args.subspan(1)),
        variable(variable_behind(args[0])) {}

  ir::VariableId variable;  ///< Where known.
};

TexelPlace addressed_texel(const InlineCall& call, u32 bytes, ir::Flags flags) {
  const auto [index, is_inside] = call.address(bytes);
  const ir::Access access{.is_coherent = (flags & ir::kVolatile) != 0, .object = call.variable};
  return {call.view(call.view->data), index, is_inside, access, flags};
}

ImageValues read_texel(const ImageCall& call, const TexelCodec& codec, const TexelPlace& place) {
  return call.image.texel == ir::Type::I32 ? unwrap_all(codec.read_integers(place))
                                           : unwrap_all(codec.read_floats(place));
}

// Some compilers guess a sampled image's format from its type, so only the view is believed.
ImageValues fetch_texel(const InlineCall& call) {
  return read_texel(call, {call.view.part(call.view->texel), TexelCodec::Usage::Sampled}, addressed_texel(call, 0, 0));
}

ImageValues access_storage(const InlineCall& call, ir::Flags flags) {
  const image::Format* format = image::find_spirv_format(call.image.format);
  if (format == nullptr && call.image.format != 0)
    fail_unsupported("SPIR-V image format {} is not supported", call.image.format);
  const abi::TexelLayout named = format != nullptr ? texel_layout(*format) : abi::TexelLayout();
  const TexelCodec codec(format != nullptr ? HostStruct(named) : call.view.part(call.view->texel),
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
  Ints size = call.queried_extent();
  if (call.image.is_arrayed != 0) size.push_back(convert<i32>(call.view(call.view->layers) / (call.is_cube() ? 6 : 1)));
  return unwrap_all(size);
}

ImageValues compute_in_line(const ir::Inst& inst, const InlineCall& call) {
  switch (inst.op) {
    case ir::Op::ImageFetch: return fetch_texel(call);
    case ir::Op::ImageSize: return query_size(call);
    case ir::Op::ImageLevels: return {lang::unwrap(call.view(call.view->levels))};
    case ir::Op::ImageSamples: return {lang::unwrap(call.view(call.view->extent[2]))};
    default: return access_storage(call, inst.flags);
  }
}

ImageResults call_image_routine(const ir::Inst& inst, ir::Args args, u8 used, const ImageRoutines& routines) {
  ir::Builder& b = lang::builder();
  const bool has_sampler = inst.op != ir::Op::ImageFetch;
  RoutineKind kind{.op = inst.op, .image = inst.as<ir::ImageOp>(), .results = used};
  kind.image.format = kind.image.is_signed = 0;
  if (kind.gives_one_value()) kind.results = 1;
  std::vector<ir::Value> operands(args.begin() + 1 + has_sampler, args.end());
  if (!has_sampler && kind.image.operands == ir::kImageLod && b.function().is_constant(operands.back(), 0)) {
    operands.pop_back();
    kind.image.operands = 0;
  }
  for (const ir::Value operand : operands) kind.float_operands |= is_float(b.type(operand)) << kind.operand_count++;

  const ImageRoutines::Site site = routines.find(kind);
  const auto address = [](const void* pointer) { return lang::unwrap(ULong(reinterpret_cast<uintptr_t>(pointer))); };
  operands.insert(operands.begin(), {address(site.table), lang::unwrap(descriptor_of(args[0])),
                                     lang::unwrap(descriptor_of(args[has_sampler]))});
  const std::vector<ir::Type> types(std::popcount(kind.results), kind.result_type());
  const ir::ValueRange given =
      ir::call_routine(b, ir::Op::CallPure, kind.call(), address(site.dispatcher), b.boolean(true), operands, types);

  ImageResults results;
  results.fill(given[0]);
  for (u32 i = 0, next = 0; i < 4; ++i)
    if ((kind.results >> i & 1) != 0) results[i] = given[next++];
  return results;
}

}  // namespace

ImageResults expand_image_op(ir::Builder& builder, const ir::Inst& inst, ir::Args args, u8 used,
                             const ImageRoutines& routines) {
  const lang::Scope scope(builder);
  const auto image = inst.as<ir::ImageOp>();
  if (image.texel != ir::Type::F32 && image.texel != ir::Type::I32)
    fail_unsupported("images of {} texels are not supported", name_of(image.texel));
  if (image.dim == ir::Dim::Cube && (image.operands & (ir::kImageOffset | ir::kImageOffsets)) != 0)
    fail_invalid("a cube's texels take no offset");

  const bool is_filtered =
      inst.op == ir::Op::ImageSample || inst.op == ir::Op::ImageGather || inst.op == ir::Op::ImageLod;
  // A texel buffer is mostly read as an array is, and only in line can its index be seen to be uniform or consecutive.
  const bool calls_to_fetch = inst.op == ir::Op::ImageFetch && routines.serve_fetches && image.dim != ir::Dim::Buffer;
  if (is_filtered || calls_to_fetch) return call_image_routine(inst, args, std::max<u8>(used, 1), routines);

  const ImageValues values = compute_in_line(inst, InlineCall(inst, args));
  ImageResults results;
  std::copy(values.begin(), values.end(), results.begin());
  return results;
}

ir::Value expand_image_atomic(ir::Builder& builder, const ir::Inst& texel, ir::Args texel_args, const ir::Inst& atomic,
                              ir::Value value, ir::Value comparand) {
  const lang::Scope scope(builder);
  constexpr u32 kBytes = 4;
  TexelPlace place = addressed_texel(InlineCall(texel, texel_args), kBytes, ir::kVolatile);
  place.access.atomic = atomic.as<ir::Atomic>().kind;
  return builder.emit(
      ir::Op::AtomicAt, atomic.type,
      {lang::unwrap(place.data), lang::unwrap(place.index * kBytes), lang::unwrap(place.is_inside), value, comparand},
      to_imm(place.access), atomic.flags);
}

}  // namespace weft::builtins
