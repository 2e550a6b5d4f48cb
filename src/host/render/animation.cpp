#include "host/render/animation.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.h"
#include "base/float_mode.h"
#include "host/dialects/opengl.h"
#include "ir/text/text.h"

namespace weft::host {
namespace {

constexpr double kSampleRate = 44100;

// The names that Shadertoy, glslViewer and GLSL Sandbox give to what changes.
const std::initializer_list<std::string_view> kSizeNames{"iResolution", "u_resolution", "resolution"};
const std::initializer_list<std::string_view> kMouseNames{"iMouse", "u_mouse", "mouse"};
const std::initializer_list<std::string_view> kTimeNames{"iTime", "iGlobalTime", "iChannelTime", "u_time", "time"};
const std::initializer_list<std::string_view> kFrameNames{"iFrame", "u_frame", "frame"};
const std::initializer_list<std::string_view> kDeltaNames{"iTimeDelta", "u_delta"};
const std::initializer_list<std::string_view> kDateNames{"iDate", "u_date"};

/// Those whose first values in the shader are not wanted.
std::vector<std::string> names_given(const RenderSettings& settings) {
  std::vector<std::string> names;
  for (const auto& list : {kSizeNames, kTimeNames, kFrameNames, kDeltaNames})
    names.insert(names.end(), list.begin(), list.end());
  if (!settings.mouse.empty()) names.insert(names.end(), kMouseNames.begin(), kMouseNames.end());
  for (const Assignment& uniform : settings.uniforms) names.push_back(uniform.name);
  return names;
}

SourceText as_text(const SourceText& source) {
  return {source.name, std::string(glsl::utf8_text(source.text, source.name))};
}

LoadedPass load_pass(const Toy::Pass& pass, const SourceText& common, std::span<const std::string> given,
                     const glsl::Options& glsl, const spirv::ReadOptions& read) {
  const std::string& name = pass.source.name;
  const auto module_of = [&](std::span<const u32> words) {
    try {
      return spirv::read(words, read);
    } catch (const Error& error) {
      throw Error(error.kind(), name + ": " + error.what());
    }
  };
  if (glsl::stage_of(name).value_or(ir::Stage::Fragment) != ir::Stage::Fragment)
    fail_invalid("{} is not a fragment shader", name);
  LoadedPass loaded{.channels = pass.channels};
  if (glsl::has_extension(name, ".ir")) {
    loaded.module = ir::parse(as_text(pass.source).text, name);
  } else if (pass.source.text.find('\0') != std::string::npos) {
    loaded.module = module_of(glsl::load(name, glsl));
  } else {
    const SourceText own = as_text(pass.source), shared = as_text(common);
    const CompiledFragment compiled =
        compile_fragment(own, shared, glsl, given, read.keeps_variables ? Zeroing::WebGlOnly : Zeroing::Always);
    loaded.module = module_of(compiled.words);
    loaded.style = compiled.style;
    loaded.is_webgl = compiled.is_webgl;
    quote_original_lines(loaded.module, {{own.name, own.text}, {shared.name, shared.text}});
  }
  if (loaded.module.stage != ir::Stage::Fragment) fail_invalid("{} is not a fragment shader", name);
  return loaded;
}

image::HostImage blank_picture(const RenderSettings& settings) {
  if (!std::isfinite(settings.time)) fail_invalid("the time is {}: expected a finite number", settings.time);
  if (!(settings.rate > 0) || std::isinf(settings.rate))
    fail_invalid("the frame rate is {}: expected a positive number", settings.rate);
  if (std::max(settings.size[0], settings.size[1]) > abi::kMaxImageExtent)
    fail_limit("{} x {} is past the limit of {} pixels a side", settings.size[0], settings.size[1],
               abi::kMaxImageExtent);
  return image::HostImage(
      {.format = image::find_format(settings.has_floats ? "rgba32f" : "rgba8"), .extent = settings.size});
}

std::vector<double> mouse_state(std::vector<double> numbers) {
  if (numbers.size() % 2 != 0 || numbers.size() > 4) fail_invalid("the mouse is X,Y or X,Y,CLICK_X,CLICK_Y");
  // One place is a button that is held where it was pressed.
  if (numbers.size() == 2) numbers = {numbers[0], numbers[1], numbers[0], numbers[1]};
  return numbers;
}

}  // namespace

LoadedToy::LoadedToy(const Toy& toy, const RenderSettings& settings, const glsl::Options& glsl,
                     spirv::ReadOptions read) {
  const FloatMode mode;  // Folding computes on this CPU.
  read.keeps_unused = true;
  read.keeps_variables = settings.is_checked;
  const std::vector<std::string> given = names_given(settings);
  for (u32 i = 0; i < kBufferCount; ++i)
    if (toy.buffers[i]) buffers[i] = load_pass(*toy.buffers[i], toy.common, given, glsl, read);
  image = load_pass(toy.image, toy.common, given, glsl, read);
}

Animation::Animation(LoadedToy toy, const RenderSettings& settings, opt::Options options, runtime::Engine engine,
                     runtime::Pool& pool)
    : settings_(settings), style_(toy.image.style), picture_(blank_picture(settings)), renderer_(pool) {
  const FloatMode mode;
  options.robust = true;
  opt::Options for_buffers = options;
  for_buffers.spec_overrides.clear();
  const graphics::Inspection inspection{.checks = settings.is_checked, .print_filter = settings.print_filter};
  const auto add_pass = [&](LoadedPass& loaded, const std::string& name, const opt::Options& own) {
    if (settings.coverage != nullptr) settings.coverage->count(loaded.module);
    feed_inputs(loaded.module, own, settings.size);
    if (!settings.is_checked || loaded.is_webgl) zero_variables(loaded.module);
    passes_.emplace_back(loaded, name, own, engine, inspection, pool, buffers_);
  };
  for (u32 i = 0; i < kBufferCount; ++i)
    if (toy.buffers[i]) buffers_[i].emplace(settings.size);
  for (u32 i = 0; i < kBufferCount; ++i)
    if (toy.buffers[i]) add_pass(*toy.buffers[i], {"abcd"[i]}, for_buffers);
  add_pass(toy.image, "", options);

  for (const Assignment& uniform : settings.uniforms) {
    bool is_found = false;
    for (RenderPass& pass : passes_) is_found |= pass.uniforms().set(uniform.name, uniform.value);
    if (!is_found) fail_invalid("the shader has no uniform `{}`", uniform.name);
  }
  for (RenderPass& pass : passes_) {
    pass.uniforms().offer(kSizeNames, {1.0 * settings.size[0], 1.0 * settings.size[1], 1});
    pass.uniforms().offer(kMouseNames, mouse_state(settings.mouse));
    pass.uniforms().offer(kDeltaNames, {1 / settings.rate});
    pass.uniforms().offer({"iFrameRate"}, {settings.rate});
    pass.uniforms().offer({"iSampleRate"}, {kSampleRate});
  }
  tell_the_time();
}

void Animation::tell_the_time() {
  const double time = settings_.time + frame_ / settings_.rate;
  for (RenderPass& pass : passes_) {
    pass.uniforms().offer(kTimeNames, {time, time, time, time});
    pass.uniforms().offer(kFrameNames, {1.0 * frame_});
    pass.uniforms().offer(kDateNames, {0, 0, 0, time});
  }
}

void Animation::draw_buffers() {
  tell_the_time();
  auto pass = passes_.begin();
  for (std::optional<FeedbackBuffer>& buffer : buffers_) {
    if (!buffer) continue;
    (pass++)->draw(renderer_, {.surface = buffer->target()}, true);
    buffer->swap();
  }
}

void Animation::skip(u32 frames) {
  const FloatMode mode;
  for (u32 i = 0; i < frames; ++i, ++frame_)
    if (passes_.size() > 1) draw_buffers();
}

const image::HostImage& Animation::next_frame() {
  const FloatMode mode;
  draw_buffers();
  const bool is_opaque = style_ == FragmentStyle::Shadertoy && !settings_.has_floats;
  passes_.back().draw(renderer_,
                      {.surface = picture_.surface(0, 0, 1),
                       .load = graphics::Load::Clear,
                       .clear_value = {0, 0, 0, is_opaque ? std::bit_cast<u32>(1.0F) : 0}},
                      !is_opaque);
  if (style_ != FragmentStyle::Vulkan) flip_rows(picture_);
  ++frame_;
  return picture_;
}

std::vector<std::string> Animation::unset_uniforms() {
  std::vector<std::string> names;
  for (RenderPass& pass : passes_)
    for (const std::string& name : pass.uniforms().unset())
      if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  return names;
}

}  // namespace weft::host
