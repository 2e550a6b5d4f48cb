#include "builtins/sampling_lod.h"

#include "builtins/sampling_cube.h"

namespace weft::builtins {
namespace {

// Exact at powers of two, and elsewhere within 0.0002: far finer than a level needs.
Float rough_log2(const Float& x) {
  const Int bits = bit_cast<i32>(x);
  const Float m = bit_cast<float>((bits & 0x7fffff) | 0x3f800000) - 1;
  const Float bulge = fma(fma(m, 0.08031, -0.23669), m, 0.43807);
  return convert<float>((bits >> 23) - 127) + fma(fma(-m, m, m), bulge, m);
}

/// How the coordinates change along the screen's x (0) or y (1). The sign does not matter.
Floats screen_step(const ImageCall& call, u32 screen_axis) {
  const u32 count = call.is_cube() ? 3 : call.axis_count();
  if (!call.gradients.empty()) return wrap_all<Float>(call.gradients.subspan(screen_axis * count, count));
  const Floats here = wrap_all<Float>(call.coordinates.first(count));
  return tabulate(count,
                  [&](u32 axis) { return shuffle(here[axis], jit::lane_index() ^ (1 << screen_axis)) - here[axis]; });
}

Float squared_length_in_texels(const ImageCall& call, const Floats& step) {
  const Floats direction = wrap_all<Float>(call.coordinates.first(step.size()));
  const Floats on_image = call.is_cube() ? CubeFace(direction).gradient(direction, step) : step;
  Float sum;
  for (u32 axis = 0; axis < on_image.size(); ++axis) {
    const Float texels = on_image[axis] * convert<float>(call.view.number(call.view->extent[axis]));
    sum = axis == 0 ? texels * texels : fma(texels, texels, sum);
  }
  return sum;
}

Float unbiased_lod(const ImageCall& call) {
  if (!call.lod.empty()) return lang::wrap<Float>(call.lod[0]);
  const Floats lengths = tabulate(2, [&](u32 axis) { return squared_length_in_texels(call, screen_step(call, axis)); });
  return rough_log2(abs(max(lengths[0], lengths[1]))) * 0.5;
}

}  // namespace

LevelChoice choose_level(const ImageCall& call) {
  const Record<abi::Sampler>& sampler = call.sampler;
  Float bias = sampler(sampler->lod_bias), min_lod = sampler(sampler->min_lod);
  if (!call.bias.empty()) bias = clamp(bias + lang::wrap<Float>(call.bias[0]), -abi::kMaxLodBias, abi::kMaxLodBias);
  if (!call.min_lod.empty()) min_lod = max(min_lod, lang::wrap<Float>(call.min_lod[0]));
  const Float lod = unbiased_lod(call) + bias;
  const Float clamped = clamp(lod, min_lod, sampler(sampler->max_lod));

  const Float level = max(min(clamped, convert<float>(call.view.number(call.view->levels) - 1)), 0);
  const UInt filter = select(clamped > 0, sampler(sampler->minify), sampler(sampler->magnify));
  return {lod, select(sampler.has(sampler->mipmap, abi::Filter::Linear), level, ceil(level + 0.5) - 1),
          filter == static_cast<u32>(abi::Filter::Linear)};
}

}  // namespace weft::builtins
