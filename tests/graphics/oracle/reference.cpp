#include "reference.h"

#include <fmt/format.h>

#include <bit>

namespace weft::graphics::oracle {
namespace {

u32 stencil_after(StencilOp op, u32 value, u32 reference) {
  switch (op) {
    case StencilOp::Keep: return value;
    case StencilOp::Zero: return 0;
    case StencilOp::Replace: return reference;
    case StencilOp::IncrementClamp: return std::min(value + 1, 255U);
    case StencilOp::DecrementClamp: return std::max(value, 1U) - 1;
    case StencilOp::Invert: return ~value;
    case StencilOp::IncrementWrap: return value + 1;
    case StencilOp::DecrementWrap: return value - 1;
  }
  return value;
}

Color exactly(const std::array<double, 4>& numbers) { return {numbers[0], numbers[1], numbers[2], numbers[3]}; }

}  // namespace

Reference::Reference(const Scene& scene)
    : scene_(scene),
      low_(scene),
      high_(low_),
      notes_(size_t{scene.width} * scene.height * scene.layers * scene.samples) {
  for (u32 i = 0; i < kTargetCount; ++i)
    if (scene.targets[i].load == Load::Clear) fill(i, scene.targets[i].clear_value, scene.area, ~0U);
  for (const auto& step : scene.steps) {
    if (const auto* mesh = std::get_if<Mesh>(&step)) draw(*mesh);
    if (const auto* part = std::get_if<Clear>(&step)) clear(*part);
    ++step_;
  }
  for (u32 i = 0; i < kTargetCount; ++i) resolve(i);
}

size_t Reference::index_of(At at) const {
  return ((size_t{at.layer} * scene_.height + at.y) * scene_.width + at.x) * scene_.samples + at.sample;
}

Bounds Reference::bounds(u32 target, At at) {
  return {*scene_.targets[target].format, low_.targets[target].texel(at.x, at.y, at.layer, at.sample),
          high_.targets[target].texel(at.x, at.y, at.layer, at.sample)};
}

bool Reference::is_in_pass(At at) const {
  return contains(scene_.area, at.x, at.y) && (scene_.view_mask == 0 || (scene_.view_mask >> at.layer & 1) != 0);
}

void Reference::fill(u32 target, const image::Texel& value, const Rect& rect, u32 layer_mask) {
  const image::Format* format = scene_.targets[target].format;
  if (!format) return;
  std::array<std::byte, 16> low{}, high{};
  Bounds{*format, low.data(), high.data()}.write(exactly(numbers_of(*format, value)));
  for_each_sample(low_.targets[target].shape, [&](u32 x, u32 y, u32 layer, u32 sample) {
    const At at{x, y, layer, sample};
    if (!is_in_pass(at) || !contains(rect, x, y) || (layer_mask >> layer & 1) == 0) return;
    std::copy_n(low.data(), format->bytes, bounds(target, at).low);
    std::copy_n(high.data(), format->bytes, bounds(target, at).high);
  });
}

void Reference::clear(const Clear& clear) {
  using Aspect = image::Format::Aspect;
  const u32 target = clear.aspect == Aspect::Color ? clear.color : clear.aspect == Aspect::Depth ? kDepth : kStencil;
  fill(target, clear.value, clear.rect, scene_.view_mask != 0 ? ~0U : ((1U << clear.layers) - 1) << clear.first_layer);
}

void Reference::draw(const Mesh& mesh) {
  const Material& material = scene_.materials[mesh.material];
  if (material.state.rasterization.discards) return;
  for (u32 views = std::max(scene_.view_mask, 1U); views != 0; views &= views - 1)
    for (const Primitive& primitive : primitives_of(scene_, mesh, std::countr_zero(views)))
      for (const Shape& shape : shapes_of(primitive, material, scene_.targets[kDepth].format))
        rasterise(mesh, primitive, shape);
}

void Reference::rasterise(const Mesh& mesh, const Primitive& primitive, const Shape& shape) {
  const Material& material = scene_.materials[mesh.material];
  const Multisampling& multisampling = material.state.multisampling;
  const Shading shading(material, mesh, primitive, shape);
  const bool shades_each = multisampling.shades_each_sample || material.program.location == Program::Location::Sample;
  const auto pixel = [](double at, u32 size) { return static_cast<u32>(std::clamp<double>(at, 0, size)); };
  for (u32 y = pixel(shape.least.y, scene_.height); y < pixel(shape.most.y + 1, scene_.height); ++y) {
    for (u32 x = pixel(shape.least.x, scene_.width); x < pixel(shape.most.x + 1, scene_.width); ++x) {
      if (!contains(scene_.area, x, y) || !contains(material.viewports.scissors[primitive.viewport], x, y)) continue;
      std::array<Verdict, 8> covered{};
      for (u32 s = 0; s < scene_.samples; ++s) covered[s] = shape.covers(sample_place(x, y, s, scene_.samples));
      std::optional<Shaded> shaded;
      for (u32 s = 0; s < scene_.samples; ++s) {
        if (covered[s] == Verdict::No || (multisampling.sample_mask >> s & 1) == 0) continue;
        const At at{x, y, primitive.layer, s};
        Note& note = notes_[index_of(at)];
        note = {note.is_doubtful || covered[s] == Verdict::Maybe, step_, primitive.id};
        Verdict passed = Verdict::Maybe;
        if (!note.is_doubtful) {
          if (!shaded || shades_each)
            shaded = shading.shade(x, y, std::span(covered).first(scene_.samples),
                                   shades_each ? std::optional(s) : std::nullopt);
          passed = merge(material, at, *shaded, shading.depth(sample_place(x, y, s, scene_.samples)), shape.is_front);
        }
        if (mesh.is_counted && passed == Verdict::Yes) ++low_.samples_passed;
        if (mesh.is_counted && passed != Verdict::No) ++high_.samples_passed;
      }
    }
  }
}

Verdict Reference::merge(const Material& material, At at, const Shaded& shaded, Interval depth, bool is_front) {
  Verdict kept = shaded.survives;
  if (material.program.writes_mask) kept = kept & certainly((shaded.hash >> at.sample & 1) != 0);
  if (material.state.multisampling.alpha_to_coverage) {
    const Interval alpha = shaded.color[3];
    kept = kept & (alpha.high <= 0 ? Verdict::No : alpha.low >= 1 ? Verdict::Yes : Verdict::Maybe);
  }
  const bool is_early = material.program.tests_early;
  const Verdict passed =
      is_early || kept == Verdict::Yes ? test(material.state.depth_stencil, at, depth, is_front) : kept;
  const Verdict written = passed & kept;
  if (passed == Verdict::Maybe || written == Verdict::Maybe ||
      (written == Verdict::Yes && !write_colors(material, at, shaded)))
    notes_[index_of(at)].is_doubtful = true;
  // After early tests, a sample that the shader drops may or may not have been counted.
  return passed == Verdict::Yes && kept != Verdict::Yes ? Verdict::Maybe : passed;
}

Verdict Reference::test(const DepthStencil& state, At at, Interval depth, bool is_front) {
  const image::Format* depth_format = scene_.targets[kDepth].format;
  Verdict depth_passes = Verdict::Yes;
  if (depth_format) {
    const Interval stored = bounds(kDepth, at).read()[0];
    const auto bound = [&](float value) { return hull(value, quantised(*depth_format, value)); };
    const Verdict is_in_bounds = holds(stored, Compare::GreaterOrEqual, bound(state.min_bound)) &
                                 holds(stored, Compare::LessOrEqual, bound(state.max_bound));
    if (state.tests_bounds && is_in_bounds != Verdict::Yes) return is_in_bounds;
    // A float outside [0, 1] is undefined, unless it has been clamped.
    if (depth_format->encoding == image::Encoding::Float32) depth = hull(depth, depth.clamped(0, 1));
    if (state.tests_depth)
      depth_passes = depth.is_wild() ? Verdict::Maybe : holds(quantised(*depth_format, depth), state.compare, stored);
  }
  if (state.tests_stencil && scene_.targets[kStencil].format) {
    const StencilFace& face = is_front ? state.front : state.back;
    const u32 stored = static_cast<u32>(*bounds(kStencil, at).low), mask = face.compare_mask & 0xff;
    const bool passes = holds(face.reference & mask, face.compare, stored & mask) == Verdict::Yes;
    const StencilOp op = !passes ? face.on_fail : depth_passes == Verdict::Yes ? face.on_pass : face.on_depth_fail;
    const u32 changed = (stencil_after(op, stored, face.reference) ^ stored) & face.write_mask & 0xff;
    bounds(kStencil, at).write({Interval(stored ^ changed)});
    if (!passes) return Verdict::No;
  }
  if (depth_format && state.tests_depth && state.writes_depth && depth_passes == Verdict::Yes)
    bounds(kDepth, at).write({depth});
  return depth_passes;
}

bool Reference::write_colors(const Material& material, At at, const Shaded& shaded) {
  const Color& c = shaded.color;
  for (u32 i = 0; i < kMaxColorTargets; ++i) {
    const image::Format* format = scene_.targets[i].format;
    if (!format) continue;
    Color source{c[i % 4], c[(i + 1) % 4], c[(i + 2) % 4], c[(i + 3) % 4]};
    if (material.state.multisampling.alpha_to_one) source[3] = 1;
    if (format->is_integer()) {
      const auto output = [&](u32 k) { return integer_output(shaded.hash, *format, k); };
      source = exactly(numbers_of(*format, {output(0), output(1), output(2), output(3)}));
    }
    if (!blend(material.state.blending, i, source, {c[3], c[2], c[1], c[0]}, bounds(i, at))) return false;
  }
  return true;
}

void Reference::resolve(u32 target) {
  const auto& [format, load, is_stored, clear_value, mode] = scene_.targets[target];
  if (!format || !mode) return;
  for_each_sample(low_.resolved[target].shape, [&, format = format, mode = *mode](u32 x, u32 y, u32 layer, u32) {
    if (!is_in_pass({x, y, layer, 0})) return;
    Color result = bounds(target, {x, y, layer, 0}).read();
    for (u32 s = 1; s < scene_.samples && mode != Resolve::SampleZero; ++s) {
      const Color next = bounds(target, {x, y, layer, s}).read();
      for (u32 k = 0; k < 4; ++k)
        result[k] = mode == Resolve::Min ? lesser(result[k], next[k])
                    : mode == Resolve::Max
                        ? greater(result[k], next[k])
                        : (result[k] + next[k]).widened(kRounding * (result[k].magnitude() + next[k].magnitude()));
    }
    if (mode == Resolve::Average)
      for (Interval& sum : result) sum = sum * (1.0 / scene_.samples);
    Bounds{*format, low_.resolved[target].texel(x, y, layer, 0), high_.resolved[target].texel(x, y, layer, 0)}.write(
        result);
  });
}

std::string Reference::faults_in(const Frame& frame) const {
  std::string faults;
  const auto check = [&](std::string_view kind, u32 target, const Canvas& got, const Canvas& low, const Canvas& high,
                         bool is_stored) {
    if (got.bytes.empty()) return;
    const image::Format& format = *got.shape.format;
    const std::string name = fmt::format("{} {} ({})", kind, target, format.name);
    if (!got.has_clean_gaps()) faults += name + " was written between its rows\n";
    u32 count = 0;
    for_each_sample(got.shape, [&](u32 x, u32 y, u32 layer, u32 sample) {
      const std::byte* bytes = got.texel(x, y, layer, sample);
      if (std::equal(bytes, bytes + format.bytes, low.texel(x, y, layer, sample))) return;
      const std::span notes(&notes_[index_of({x, y, layer, sample})], scene_.samples / got.shape.samples);
      if (std::any_of(notes.begin(), notes.end(), std::mem_fn(&Note::is_doubtful))) return;
      if (!is_stored && is_in_pass({x, y, layer, sample})) return;
      const auto read = [&](const Canvas& canvas) {
        return numbers_of(format, image::decode_texel(format, canvas.texel(x, y, layer, sample)));
      };
      const std::array<double, 4> value = read(got), least = read(low), most = read(high);
      bool is_allowed = true;
      for (u32 k = 0; k < 4; ++k) is_allowed &= least[k] <= value[k] && value[k] <= most[k];
      if (!is_allowed && ++count <= 2)
        faults += fmt::format(
            "{} at ({}, {}), layer {}, sample {}, last under primitive {} of step {}, is\n  {:.9g}, not from\n  {:.9g} "
            "to\n  {:.9g}\n",
            name, x, y, layer, sample, notes[0].primitive, notes[0].step, fmt::join(value, " "), fmt::join(least, " "),
            fmt::join(most, " "));
    });
    if (count > 2) faults += fmt::format("{} is wrong at {} samples in all\n", name, count);
  };
  for (u32 i = 0; i < kTargetCount; ++i) {
    check("target", i, frame.targets[i], low_.targets[i], high_.targets[i], scene_.targets[i].is_stored);
    check("resolved target", i, frame.resolved[i], low_.resolved[i], high_.resolved[i], true);
  }
  if (frame.samples_passed < low_.samples_passed || frame.samples_passed > high_.samples_passed)
    faults += fmt::format("{} samples passed, not {} to {}\n", frame.samples_passed, low_.samples_passed,
                          high_.samples_passed);
  return faults;
}

std::pair<u64, u64> Reference::drawn_and_doubtful() const {
  return {std::count_if(notes_.begin(), notes_.end(), [](const Note& note) { return note.step >= 0; }),
          std::count_if(notes_.begin(), notes_.end(), std::mem_fn(&Note::is_doubtful))};
}

}  // namespace weft::graphics::oracle
