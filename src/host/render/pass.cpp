#include "host/render/pass.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"

namespace weft::host {
namespace {

image::HostImage float_image(const image::Extent& size) {
  return image::HostImage({.format = image::find_format("rgba32f"), .extent = size});
}

/// Shadertoy's names and glslViewer's say which channel a texture takes.
std::optional<u32> channel_named(std::string_view name) {
  for (u32 number = 0; number < kChannelCount; ++number)
    if (name == fmt::format("iChannel{}", number) || name == fmt::format("u_tex{}", number)) return number;
  return std::nullopt;
}

}  // namespace

FeedbackBuffer::FeedbackBuffer(const image::Extent& size)
    : front_(float_image(size)), back_(float_image(size)), view_(front_.view()) {}

void FeedbackBuffer::swap() {
  std::swap(front_, back_);
  if (has_mipmaps_) levels_ = front_.converted(*front_.format, front_.full_level_count());
  view_ = has_mipmaps_ ? levels_->view() : front_.view();
}

RenderPass::RenderPass(const LoadedPass& loaded, std::string name, const opt::Options& options, runtime::Engine engine,
                       const graphics::Inspection& inspection, runtime::Pool& pool, FeedbackBuffers& buffers)
    : name_(std::move(name)),
      pipeline_({.module = loaded.module, .options = options, .name = name_.empty() ? "" : "buffer-" + name_}, engine,
                inspection, pool),
      descriptors_(pipeline_.interface(), binding::used_variables(loaded.module)),
      uniforms_(descriptors_) {
  bind_channels(loaded, buffers);
  bindings_ = descriptors_.bindings();
}

// Textures that are not named for a channel take the free ones, in order of binding.
std::array<RenderPass::Slot, kChannelCount> RenderPass::channel_slots() const {
  std::array<Slot, kChannelCount> channels;
  std::vector<Slot> others;
  for (const ir::VariableId id : descriptors_.module.variables.ids()) {
    const ir::DataType& type = descriptors_.types[descriptors_.type_of(id)];
    if (type.kind != DataTypes::Kind::SampledImage && (type.kind != DataTypes::Kind::Image || type.is_storage))
      continue;
    const std::optional<u32> number = channel_named(descriptors_.name_of({id}));
    if (number && !descriptors_.is_used(channels[*number].variable)) {
      channels[*number] = {id};
    } else if (!number || descriptors_.is_used(id)) {
      for (const Slot slot : descriptors_.needed_slots(id)) others.push_back(slot);
    }
  }
  std::stable_sort(others.begin(), others.end(),
                   [&](Slot a, Slot b) { return descriptors_.key_of(a) < descriptors_.key_of(b); });
  // Shadertoy's names are declared for a shader whether or not it wants them.
  auto next = others.begin();
  for (Slot& channel : channels) {
    const bool is_free = !channel.variable || (!descriptors_.is_used(channel.variable) &&
                                               descriptors_.name_of(channel).starts_with("iChannel"));
    if (is_free && next != others.end()) channel = *next++;
  }
  return channels;
}

image::Extent RenderPass::bind_buffer(Slot slot, const std::string& text, std::optional<FeedbackBuffer>& buffer) {
  TextureSettings settings;
  settings.read(text);
  if (!buffer) fail_invalid("a channel reads {0}, which has no shader: give it one with --{0} FILE", settings.source);
  const ir::DataType& declared = descriptors_.types[descriptors_.type_of(slot.variable)];
  const ImageKind kind(declared.element ? descriptors_.types[declared.element] : declared);
  if (kind.axes != 2 || kind.has_layers || kind.encoding != image::Encoding::Float32 || settings.format != nullptr)
    fail_invalid("{} is a flat image of floats, so `{}` cannot read it so", settings.source,
                 descriptors_.name_of(slot));
  settings.has_mipmaps ? buffer->keep_mipmaps() : void(settings.sampler.max_lod = 0);
  descriptors_[slot] = {.image = &buffer->latest(), .sampler = &samplers_.emplace_back(settings.sampler)};
  return buffer->latest().extent;
}

void RenderPass::bind_channels(const LoadedPass& loaded, FeedbackBuffers& buffers) {
  TextureSettings defaults{.has_mipmaps = true, .is_flipped = loaded.style != FragmentStyle::Vulkan};
  defaults.sampler.wrap.fill(abi::Wrap::Repeat);
  const auto bind_texture = [&](Slot slot, const TextureSettings& settings) {
    textures_.emplace_back(descriptors_.module, descriptors_.type_of(slot.variable), settings)
        .bind_to(descriptors_[slot]);
    return textures_.back().sizes();
  };
  for (const ir::VariableId id : descriptors_.module.variables.ids())
    if (descriptors_.types[descriptors_.type_of(id)].kind == DataTypes::Kind::Sampler)
      for (const Slot slot : descriptors_.needed_slots(id)) bind_texture(slot, defaults);

  const std::array<Slot, kChannelCount> slots = channel_slots();
  std::vector<double> sizes(3 * kChannelCount);
  for (u32 i = 0; i < kChannelCount; ++i) {
    Channel channel = loaded.channels[i];
    if (channel.text.empty() && channel.problem.empty() && buffers[i] && slots[i].variable)
      channel.text = fmt::format("buffer-{}", "abcd"[i]);
    if (channel.text.empty() && descriptors_.is_used(slots[i].variable))
      fail_invalid("the shader reads `{}`: {}give it an image with {}FILE", descriptors_.name_of(slots[i]),
                   channel.problem.empty() ? "" : channel.problem + "; ",
                   name_.empty() ? fmt::format("--channel{} ", i) : fmt::format("--channel {}:{}=", name_, i));
    if (channel.text.empty()) continue;
    if (!slots[i].variable) fail_invalid("--channel{}: the shader has no texture for it", i);

    TextureSettings settings = defaults;
    settings.read(channel.text);
    settings.contents = std::move(channel.contents);
    const std::optional<u32> buffer = buffer_named(settings.source);
    const image::Extent size =
        buffer ? bind_buffer(slots[i], channel.text, buffers[*buffer]) : bind_texture(slots[i], settings);
    std::copy(size.begin(), size.end(), &sizes[3 * i]);
    uniforms_.offer({descriptors_.name_of(slots[i]) + "Resolution"}, {size.begin(), size.end()});
  }
  uniforms_.offer({"iChannelResolution"}, sizes);
}

void RenderPass::draw(graphics::Inspector& renderer, const graphics::Attachment& target, bool writes_alpha) {
  pipeline_.draw(renderer, target, writes_alpha, bindings_, uniforms_.push_constants());
}

}  // namespace weft::host
