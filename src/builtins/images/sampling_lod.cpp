#include "builtins/images/sampling_lod.h"

namespace weft::builtins {
namespace {

/// How the coordinates change along the screen's x or y.
struct ScreenStep {
  Floats change;
  Float squared_length;  ///< In texels of the first level.
};

// Half of log2(x): exact at powers of two, and elsewhere within 0.0001, which is far finer than a level needs.
Float log2_of_root(const Float& x, const Float& bias) {
  const Int bits = bit_cast<i32>(x) & 0x7fffffff;
  const Float m = bit_cast<float>((bits & 0x7fffff) | 0x3f800000) - 1;
  const Float bulge = fma(fma(m, 0.08031 / 2, -0.23669 / 2), m, 0.43807 / 2);
  // As an integer, a float is its logarithm drawn straight from one power of two to the next.
  return fma(fma(-m, m, m), bulge, fma(convert<float>(bits - 0x3f800000), 0x1p-24, bias));
}

ScreenStep measured(const Lookup& lookup, const Floats& change) {
  const ImageCall& call = lookup.call;
  const Floats on_image = lookup.face ? lookup.face->gradient(change) : change;
  Float sum;
  for (u32 axis = 0; axis < on_image.size(); ++axis) {
    const Float texels = on_image[axis] * call.view(call.view->level_shapes[0].extent[axis]);
    sum = axis == 0 ? texels * texels : fma(texels, texels, sum);
  }
  return {change, sum};
}

Floats coordinates_of(const Lookup& lookup) {
  return wrap_all<Float>(lookup.call.coordinates.first(lookup.face ? 3 : lookup.call.axis_count()));
}

Floats difference(const Floats& to, const Floats& from) {
  return tabulate(to.size(), [&](u32 i) { return to[i] - from[i]; });
}

ScreenStep step_from(const Floats& start, const Lookup& lookup) {
  return measured(lookup, difference(coordinates_of(lookup), start));
}

Floats from_quad(const Floats& values, u32 corner) {
  return tabulate(values.size(), [&](u32 i) { return shuffle(values[i], (jit::lane_index() & ~3) | corner); });
}

std::vector<ScreenStep> screen_steps(const Lookup& lookup) {
  if (const ir::Args given = lookup.call.gradients; !given.empty())
    return {measured(lookup, wrap_all<Float>(given.first(given.size() / 2))),
            measured(lookup, wrap_all<Float>(given.last(given.size() / 2)))};
  const Floats here = coordinates_of(lookup), start = from_quad(here, 0);
  // A quad may lie on several faces, and each lane sees the same steps from its own.
  if (lookup.face)
    return tabulate(2, [&](u32 i) { return measured(lookup, difference(from_quad(here, 1 + i), start)); });
  // Each lane measures its way from the quad's first, so lane 1 has the step along x, and lane 2 that along y.
  const ScreenStep own = step_from(start, lookup);
  return tabulate(2, [&](u32 i) {
    return ScreenStep{from_quad(own.change, 1 + i), from_quad({own.squared_length}, 1 + i)[0]};
  });
}

/// `major` and `minor` are the steps' squared lengths.
Probes plan_probes(const Lookup& lookup, const std::vector<ScreenStep>& steps, const Float& major, const Float& minor) {
  // A footprint this much longer than a whole number of probes is not worth another.
  constexpr double kSlack = 0.25;
  const Float width = max(minor, 1);  // Probes closer than a texel would add nothing.
  const Bool is_long = major > width * ((1 + kSlack) * (1 + kSlack)) && lookup.is_active;
  const auto several = [&] {
    const Float count = select(is_long, clamp(ceil(sqrt(major / width) - kSlack), 1, lookup.modes().anisotropy), 1);
    const Bool is_along_x = steps[0].squared_length > steps[1].squared_length;
    const Float spacing = 1 / count;
    const auto step = [&](u32 axis) {
      return select(is_long, select(is_along_x, steps[0].change[axis], steps[1].change[axis]) * spacing, 0);
    };
    return Floats{count, step(0), step(1)};
  };
  const Floats plan = branch(any(is_long), several, [] { return Floats{1, 0, 0}; });
  return {plan[0], {plan[1], plan[2]}};
}

/// There are no steps where the op gives a LOD.
LevelChoice choose_by_steps(const Lookup& lookup, const std::vector<ScreenStep>& steps) {
  const ImageCall& call = lookup.call;
  const abi::Sampler& modes = lookup.modes();
  const HostStruct<abi::Sampler>& sampler = lookup.sampler;
  Float bias = sampler(sampler->lod_bias), min_lod = sampler(sampler->min_lod);
  if (!call.bias.empty()) bias = clamp(bias + lang::wrap<Float>(call.bias[0]), -abi::kMaxLodBias, abi::kMaxLodBias);
  if (!call.min_lod.empty()) min_lod = larger(lang::wrap<Float>(call.min_lod[0]), min_lod);

  LevelChoice choice;
  if (!steps.empty()) {
    const Float major = larger(steps[0].squared_length, steps[1].squared_length);
    Float width = major;
    if (modes.anisotropy > 1) {
      const Float minor = smaller(steps[0].squared_length, steps[1].squared_length);
      width = larger(minor, major * (1.0 / (modes.anisotropy * modes.anisotropy)));
      choice.probes = plan_probes(lookup, steps, major, minor);
    }
    choice.lod = log2_of_root(width, bias);
    choice.is_magnified = larger(larger(bias, min_lod), width - 1) <= 0;
  } else {
    choice.lod = lang::wrap<Float>(call.lod[0]) + bias;
    choice.is_magnified = larger(min_lod, choice.lod) <= 0;
  }

  const Float clamped = smaller(larger(choice.lod, min_lod), sampler(sampler->max_lod));
  choice.is_linear = modes.minify == abi::Filter::Linear;
  if (modes.minify != modes.magnify) choice.is_linear = (clamped > 0) == choice.is_linear;
  const Float level = smaller(max(clamped, 0), call.view(call.view->last_level));
  choice.level = !lookup.routine.has_levels            ? Float(0)
                 : modes.mipmap == abi::Filter::Linear ? level
                                                       : ceil(level + 0.5) - 1;
  return choice;
}

}  // namespace

Floats Probes::place(const Floats& centre, const Float& number) const {
  const Float steps = fma(count, -0.5, 0.5) + number;
  return tabulate(2, [&](u32 axis) { return fma(steps, step[axis], centre[axis]); });
}

LevelChoice choose_level(const Lookup& lookup) {
  return choose_by_steps(lookup, lookup.call.lod.empty() ? screen_steps(lookup) : std::vector<ScreenStep>());
}

bool is_chosen_by_quad(const RoutineKind& kind) {
  return kind.image.dim != ir::Dim::Cube &&
         (kind.image.operands & (ir::kImageLod | ir::kImageGrad | ir::kImageBias | ir::kImageMinLod)) == 0;
}

LevelChoice choose_level(const Lookup& first, const Lookup& right, const Lookup& below) {
  const Floats start = coordinates_of(first);
  return choose_by_steps(first, {step_from(start, right), step_from(start, below)});
}

}  // namespace weft::builtins
