#include "builtins/images/routine.h"

#include "builtins/images/batch.h"
#include "builtins/images/sampling.h"
#include "builtins/images/taps.h"
#include "ir/abi.h"

namespace weft::builtins {
namespace {

Floats fetch_image(const RoutineClass& routine, const ImageCall& call) {
  const TapReader reader(routine, routine.kind.results);
  const auto [index, is_inside] = call.address(0);
  const ULong data = call.view(call.view->data);
  const Int safe = select(is_inside, index, 0);
  return reader.channels(reader.decode(TapReader::or_zeros(
      is_inside, reader.load_nearby(data, safe, call.view.number(call.view->level_shapes[0].row_pitch)))));
}

/// Each of the op's results, with an integer's bits in a float.
Floats routine_results(const RoutineClass& routine, const Bool& is_active, ir::Args args) {
  const RoutineKind& kind = routine.kind;
  if (routine.view.format == abi::TexelClass::kNull) return Floats(4, Float(0));
  const Lookup lookup(routine, args, is_active);
  if (kind.op == ir::Op::ImageFetch) return fetch_image(routine, lookup.call);
  if (kind.op == ir::Op::ImageLod) return query_lod(lookup);
  return kind.op == ir::Op::ImageGather ? gather_image(lookup) : sample_image(lookup);
}

void serve_batch(const Batch& batch) {
  if (batch.routine.is_ever_linear() && !batch.routine.kind.has_lane_descriptors) return filter_batch(batch);
  batch.for_each([&](const Int& vector) {
    const Int place = Batch::place_of(vector);
    batch.give(place, routine_results(batch.routine, true, batch.arguments(place)));
  });
}

}  // namespace

ir::RoutineCall RoutineKind::call() const {
  if (serves_batch)
    return {.uniform_args = (2U << (has_lane_descriptors ? kLaneSamplers : kBatchCount)) - 1, .serves_batch = 1};
  return {.uniform_args = (1 << kFirstImageOperand) - 1, .uses_quads = uses_quads(), .has_batch_twin = 1};
}

RoutineClass RoutineClass::canonical() const {
  if (view.format == abi::TexelClass::kNull) return {kind};
  RoutineClass same{kind, {.format = view.format, .swizzles = view.swizzles}};
  abi::Sampler& modes = same.sampler;
  const bool chooses_level = kind.op == ir::Op::ImageSample || kind.op == ir::Op::ImageLod;
  same.has_levels = has_levels && chooses_level;
  if (kind.op == ir::Op::ImageFetch) return same;

  same.view.is_long_row = view.is_long_row;
  const ir::Dim dim = kind.image.dim;
  modes.is_seamless = dim == ir::Dim::Cube && sampler.is_seamless;
  modes.is_unnormalized = dim != ir::Dim::Cube && sampler.is_unnormalized;
  modes.wrap.fill(abi::Wrap::ClampToEdge);
  const u32 wrapped_axes = modes.is_seamless ? 0 : dim == ir::Dim::D3 ? 3 : dim == ir::Dim::D1 ? 1 : 2;
  for (u32 axis = 0; axis < wrapped_axes; ++axis) {
    modes.wrap[axis] = sampler.wrap[axis];
    if (sampler.wrap[axis] == abi::Wrap::ClampToBorder) modes.border = sampler.border;
  }
  if (kind.compares()) modes.compare = sampler.compare;
  if (!chooses_level || format().is_integer()) return same;  // Integers are never blended.

  modes.magnify = sampler.magnify;
  modes.minify = sampler.minify;
  modes.reduction = sampler.reduction;
  if (has_levels) modes.mipmap = sampler.mipmap;
  const bool has_footprint = dim == ir::Dim::D2 && (kind.image.operands & ir::kImageLod) == 0;
  if (has_footprint && sampler.reduction == abi::Reduction::Average) modes.anisotropy = sampler.anisotropy;
  if (dim == ir::Dim::D2 && same.is_ever_linear())
    same.view.margin = std::ranges::count(modes.wrap, abi::Wrap::Repeat) != 0
                           ? view.margin
                           : std::min(view.margin, abi::Margin::Readable);
  return same;
}

ir::Function build_routine(const RoutineClass& routine) {
  const RoutineKind& kind = routine.kind;
  std::vector<ir::Type> types{ir::Type::Bool};
  types.resize(1 + kFirstImageOperand, ir::Type::I64);
  if (kind.serves_batch) types.insert(types.end(), {ir::Type::I64, ir::Type::I32});
  if (kind.has_lane_descriptors) types.insert(types.end(), 2, ir::Type::I64);
  for (u32 i = 0; !kind.serves_batch && i < kind.operand_count; ++i)
    types.push_back(kind.is_float_operand(i) ? ir::Type::F32 : ir::Type::I32);

  ir::Builder b(types, 512);
  b.function().name = name_of(kind.op);
  const lang::Scope scope(b);
  const std::vector<ir::Value> params = b.function().params().to_vector();
  const ir::Args args = std::span(params).subspan(1);
  if (kind.serves_batch) {
    serve_batch(Batch(routine, args));
    return b.finish();
  }
  const Floats results = kind.wanted_of(routine_results(routine, lang::wrap<Bool>(params[0]), args));
  b.exit(ir::Value(0), tabulate(results.size(), [&](u32 i) {
           return kind.result_type() == ir::Type::F32 ? lang::unwrap(results[i])
                                                      : lang::unwrap(bit_cast<u32>(results[i]));
         }));
  return b.finish();
}

}  // namespace weft::builtins
