#include "random_scene.h"

#include <algorithm>
#include <bit>
#include <functional>

namespace weft::graphics::oracle {
namespace {

using Aspect = image::Format::Aspect;

template <class Filter>
const image::Format* random_format(Dice& dice, Filter admits) {
  for (;;) {
    const image::Format& format = image::all_formats()[dice.below(image::all_formats().size())];
    if (admits(format)) return &format;
  }
}

const image::Format* format_named(std::string_view name) {
  const auto all = image::all_formats();
  return &*std::find_if(all.begin(), all.end(), [&](const image::Format& format) { return format.name == name; });
}

Rect random_rect(Dice& dice, const Rect& within) {
  const u32 left = dice.below(within.width / 2 + 1), top = dice.below(within.height / 2 + 1);
  return {within.x + static_cast<i32>(left), within.y + static_cast<i32>(top),
          dice.between((within.width - left + 1) / 2, within.width - left),
          dice.between((within.height - top + 1) / 2, within.height - top)};
}

image::Texel random_clear_value(Dice& dice, const image::Format& format) {
  if (format.aspect == Aspect::Depth) return {std::bit_cast<u32>(dice.pick({1.0F, 1.0F, 0.6F}))};
  if (format.aspect == Aspect::Stencil) return {dice.pick({0U, 1U, 2U, 254U, 255U})};
  image::Texel value;
  for (u32& word : value) word = format.is_integer() ? dice.below(2) : std::bit_cast<u32>(dice.real(0, 1));
  return value;
}

void choose_targets(Dice& dice, Scene& scene) {
  const u32 colors = dice.pick({0U, 1U, 1U, 1U, 1U, 1U, 1U, 2U, 2U, 3U, 8U});
  for (u32 i = 0; i < colors; ++i) {
    if (i + 1 < colors && dice.one_in(colors == 8 ? 2 : 6)) continue;
    scene.targets[i].format = dice.one_in(2)
                                  ? random_format(dice, std::mem_fn(&image::Format::is_color_target))
                                  : format_named(dice.pick({"r8g8b8a8_unorm", "b8g8r8a8_unorm", "b8g8r8a8_srgb",
                                                            "r16g16b16a16_sfloat", "r32g32b32a32_sfloat"}));
  }
  if (colors == 0 || !dice.one_in(4))
    scene.targets[kDepth].format = format_named(dice.pick({"d16_unorm", "x8_d24_unorm_pack32", "d32_sfloat"}));
  if (dice.one_in(3)) scene.targets[kStencil].format = format_named("s8_uint");
  for (Target& target : scene.targets) {
    if (!target.format) continue;
    target.load = dice.pick({Load::Clear, Load::Clear, Load::Clear, Load::Keep, Load::Keep, Load::DontCare});
    target.clear_value = random_clear_value(dice, *target.format);
    if (scene.samples > 1 && dice.one_in(2)) {
      target.resolve = target.format->is_integer() ? Resolve::SampleZero : Resolve::Average;
      if (target.format->aspect != Aspect::Color)
        target.resolve = dice.pick({Resolve::SampleZero, Resolve::Min, Resolve::Max});
    }
    target.is_stored = !dice.one_in(target.resolve ? 2 : target.format->aspect == Aspect::Color ? 20 : 5);
  }
}

Viewports random_viewports(Dice& dice, const Scene& scene, u32 count) {
  const Rect whole{0, 0, scene.width, scene.height};
  Viewports all{.count = count};
  for (u32 i = 0; i < count; ++i) {
    const Rect rect = dice.one_in(4) ? random_rect(dice, {-20, -20, scene.width + 40, scene.height + 40}) : whole;
    Viewport& viewport = all.viewports[i];
    viewport = {static_cast<float>(rect.x), static_cast<float>(rect.y), static_cast<float>(rect.width),
                static_cast<float>(rect.height)};
    if (dice.one_in(4)) viewport = {viewport.x, viewport.y + viewport.height, viewport.width, -viewport.height};
    if (dice.one_in(5)) viewport.min_depth = dice.real(0, 1), viewport.max_depth = dice.real(0, 1);
    all.scissors[i] = dice.one_in(4)   ? random_rect(dice, whole)
                      : dice.one_in(4) ? Rect{0, 0, INT32_MAX, INT32_MAX}
                                       : whole;
  }
  return all;
}

Rasterization random_rasterization(Dice& dice, u32 corners) {
  Rasterization state;
  state.discards = dice.one_in(60);
  state.clamps_depth = dice.one_in(5);
  state.clips_depth = !state.clamps_depth || dice.one_in(3);
  state.near_is_minus_one = dice.one_in(6);
  state.cull = dice.one_in(30) ? Cull::Both : dice.pick({Cull::None, Cull::None, Cull::Front, Cull::Back});
  state.front_face = dice.up_to(FrontFace::Clockwise);
  if (dice.one_in(10)) state.polygon_mode = dice.pick({PolygonMode::Line, PolygonMode::Line, PolygonMode::Point});
  state.line_mode = dice.up_to(LineMode::Bresenham);
  state.line_width = dice.pick({1.0F, 1.0F, 2.0F, 3.25F, 9.0F});
  if (corners == 3 && dice.one_in(6))
    state.bias = {true, dice.pick({0.0F, 3.0F, -200.0F, 1000.0F}), dice.pick({0.0F, 0.0F, 0.004F, -0.004F}),
                  dice.pick({0.0F, 1.5F, -2.0F})};
  return state;
}

DepthStencil random_depth_stencil(Dice& dice) {
  DepthStencil state{.tests_depth = !dice.one_in(4),
                     .writes_depth = !dice.one_in(4),
                     .tests_bounds = dice.one_in(10),
                     .tests_stencil = !dice.one_in(3)};
  state.compare = dice.one_in(3) ? dice.up_to(Compare::Always) : dice.pick({Compare::Less, Compare::LessOrEqual});
  state.min_bound = dice.real(0, 0.5F);
  state.max_bound = dice.pick({0.8F, 1.0F});
  for (StencilFace* face : {&state.front, &state.back}) {
    const auto op = [&] { return dice.up_to(StencilOp::DecrementWrap); };
    const auto mask = [&] { return dice.one_in(3) ? dice.below(256) : ~0U; };
    *face = {op(),
             op(),
             op(),
             dice.one_in(3) ? Compare::Always : dice.up_to(Compare::Always),
             mask(),
             mask(),
             dice.pick({0U, 1U, 2U, 255U, 0x101U})};
  }
  return state;
}

Blending random_blending(Dice& dice, bool has_second_source) {
  Blending state{.uses_logic_op = dice.one_in(12), .logic_op = dice.up_to(LogicOp::Set)};
  for (float& constant : state.constants) constant = dice.real(-0.2F, 1.2F);
  const bool is_opaque = !has_second_source && dice.one_in(2);
  const auto equation = [&] {
    const BlendFactor last = has_second_source ? BlendFactor::OneMinusSrc1Alpha : BlendFactor::SrcAlphaSaturate;
    if (!has_second_source && dice.one_in(3))
      return BlendEquation{dice.pick({BlendFactor::One, BlendFactor::SrcAlpha}), BlendFactor::OneMinusSrcAlpha};
    return BlendEquation{dice.up_to(last), dice.up_to(last), dice.one_in(2) ? BlendOp::Add : dice.up_to(BlendOp::Max)};
  };
  for (TargetBlend& target : state.targets)
    target = {!is_opaque && !dice.one_in(6), static_cast<u8>(dice.one_in(6) ? dice.below(16) : 0xf), equation(),
              equation()};
  return state;
}

VertexInput random_vertex_input(Dice& dice) {
  VertexInput input;
  const auto is_read_as_floats = [](const image::Format& format) {
    return format.is_for_vertices() && !format.is_integer();
  };
  const image::Format* floats = format_named("r32g32b32a32_sfloat");
  input.attributes[kPosition].format =
      dice.one_in(4) ? format_named(dice.pick({"r32g32b32_sfloat", "r32g32_sfloat", "r16g16b16a16_sfloat"})) : floats;
  input.attributes[kColor].format = dice.one_in(2) ? random_format(dice, is_read_as_floats) : floats;
  input.attributes[kExtra].format = input.attributes[kOffset].format = floats;
  for (u32 i = 0; i < kInputCount; ++i) input.attributes[i].buffer = i, input.attributes[i].offset = 4 * dice.below(3);
  input.rates[kOffset] = {true, dice.pick({1U, 1U, 1U, 2U, 0U})};
  return input;
}

Program random_program(Dice& dice, const Scene& scene, const State& state) {
  const u32 corners = corner_count(state.assembly.topology);
  const bool is_filled = state.rasterization.polygon_mode == PolygonMode::Fill;
  Program program;
  program.interpolation =
      dice.one_in(2) ? Program::Interpolation::Perspective : dice.up_to(Program::Interpolation::Flat);
  if (dice.one_in(scene.samples > 1 ? 2 : 8)) program.location = dice.up_to(Program::Location::Sample);
  if (dice.one_in(8)) program.source = Program::Source::FragCoord;
  if (corners == 1 && dice.one_in(2)) program.source = Program::Source::PointCoord;
  if (corners == 3 && is_filled && program.location == Program::Location::Centre &&
      !state.multisampling.shades_each_sample && dice.one_in(8))
    program.source = Program::Source::Derivatives;
  // A shader that does not read its `sample` input need not run for each sample.
  if (program.source != Program::Source::Color) program.location = Program::Location::Centre;
  if (dice.one_in(4)) program.discard = dice.up_to(Program::Discard::ByAlpha);
  if (state.assembly.topology == Topology::Patches) program.relay = Program::Relay::Tessellation;
  if (program.relay == Program::Relay::None && !state.assembly.last_vertex_provokes && dice.one_in(8))
    program.relay = Program::Relay::Geometry;
  if (program.relay == Program::Relay::None) {
    program.clips = is_filled && dice.one_in(7);
    program.culls = dice.one_in(12);
    program.picks_viewport = dice.one_in(10);
    program.picks_layer = scene.layers > 1 && scene.view_mask == 0 && !dice.one_in(4);
  }
  program.reads_facing = dice.one_in(4);
  program.reads_primitive_id = dice.one_in(5);
  program.writes_depth = dice.one_in(8);
  program.writes_mask = dice.one_in(scene.samples > 1 ? 6 : 30);
  program.tests_early = dice.one_in(10);
  return program;
}

Material random_material(Dice& dice, const Scene& scene) {
  Material material;
  State& state = material.state;
  state.assembly = {dice.one_in(3) ? Topology::Triangles : dice.up_to(Topology::Patches), dice.one_in(3),
                    dice.one_in(4), dice.one_in(2), 3};
  state.rasterization = random_rasterization(dice, corner_count(state.assembly.topology));
  if (scene.samples > 1) state.rasterization.line_mode = LineMode::Default;  // Few samples of others could be called.
  state.depth_stencil = random_depth_stencil(dice);
  state.multisampling = {scene.samples, dice.one_in(8) && scene.samples > 1 ? dice.below(256) : ~0U, dice.one_in(6)};
  Program& program = material.program = random_program(dice, scene, state);

  const auto has_format = [](const Target& target) { return target.format != nullptr; };
  const auto is_integer = [](const Target& target) { return target.format && target.format->is_integer(); };
  const auto colors = std::span(scene.targets).first(kMaxColorTargets);
  if (colors[0].format && std::none_of(colors.begin(), colors.end(), is_integer)) {
    program.has_second_source = std::count_if(colors.begin(), colors.end(), has_format) == 1 && dice.one_in(6);
    state.multisampling.alpha_to_one = !program.has_second_source && dice.one_in(15);
    state.multisampling.alpha_to_coverage = program.interpolation == Program::Interpolation::Flat && dice.one_in(4);
  }
  state.blending = random_blending(dice, program.has_second_source);
  material.viewports = random_viewports(dice, scene, program.picks_viewport ? dice.pick({2U, 3U, kMaxViewports}) : 1);
  material.vertex_input = random_vertex_input(dice);
  return material;
}

Clear clear_of(Dice& dice, const Scene& scene, u32 target) {
  const image::Format& format = *scene.targets[target].format;
  return {format.aspect,
          target < kDepth ? target : 0,
          random_clear_value(dice, format),
          scene.area,
          0,
          scene.view_mask != 0 ? 1 : scene.layers};
}

}  // namespace

Scene random_scene(u32 seed) {
  Dice dice(seed);
  Scene scene{.width = dice.between(30, 150),
              .height = dice.between(20, 80),
              .samples = dice.one_in(3) ? dice.pick({2U, 4U, 4U, 8U}) : 1U};
  if (dice.one_in(3)) std::swap(scene.width, scene.height);
  if (dice.one_in(8)) scene.layers = dice.between(2, 3);
  if (scene.layers > 1 && dice.one_in(2)) scene.view_mask = dice.between(1, (1 << scene.layers) - 1);
  scene.area = {0, 0, scene.width, scene.height};
  if (dice.one_in(4)) scene.area = random_rect(dice, scene.area);
  choose_targets(dice, scene);
  for (u32 count = dice.between(1, 3); count > 0; --count) scene.materials.push_back(random_material(dice, scene));

  for (u32 i = 0; i < kTargetCount; ++i)
    if (scene.targets[i].load == Load::DontCare) scene.steps.emplace_back(clear_of(dice, scene, i));
  for (u32 count = dice.between(2, 6); count > 0; --count) {
    scene.steps.emplace_back(random_mesh(dice, scene, dice.below(scene.materials.size())));
    if (dice.one_in(10)) scene.steps.emplace_back(Flush());
    if (const u32 target = dice.pick({0U, 1U, kDepth, kStencil}); scene.targets[target].format && dice.one_in(4)) {
      Clear clear = clear_of(dice, scene, target);
      if (!dice.one_in(4)) clear.rect = random_rect(dice, scene.area);
      clear.first_layer = dice.below(clear.layers);
      clear.layers = dice.between(1, clear.layers - clear.first_layer);
      scene.steps.emplace_back(clear);
    }
  }
  return scene;
}

}  // namespace weft::graphics::oracle
