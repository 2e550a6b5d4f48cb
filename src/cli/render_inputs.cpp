#include "cli/render_inputs.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cli/values.h"
#include "ir/fail.h"

namespace weft::cli {
namespace {

constexpr ScalarType kOfferedType{ir::Type::F64};
constexpr double kSampleRate = 44100;

/// Which texture takes each channel: the one that is named for it, or where none is, each in order of binding.
std::array<ir::VariableId, 4> channel_variables(const binding::Descriptors& descriptors) {
  std::array<ir::VariableId, 4> channels;
  std::vector<ir::VariableId> others;
  for (const ir::VariableId id : descriptors.module.variables.ids()) {
    const ir::DataType& type = descriptors.types[descriptors.type_of(id)];
    const std::string& name = descriptors.module.variables[id].name;
    if (type.kind != ir::DataType::Kind::SampledImage && (type.kind != ir::DataType::Kind::Image || type.is_storage))
      continue;
    const bool is_named = name.size() == 9 && name.starts_with("iChannel") && name[8] >= '0' && name[8] <= '3';
    (is_named ? channels[name[8] - '0'] : others.emplace_back()) = id;
  }
  std::stable_sort(others.begin(), others.end(),
                   [&](auto a, auto b) { return descriptors.key_of({a}) > descriptors.key_of({b}); });
  for (ir::VariableId& channel : channels) {
    if (channel || others.empty()) continue;
    channel = others.back();
    others.pop_back();
  }
  return channels;
}

std::vector<double> mouse_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view word : split_values(text))
    if (const std::optional<u64> bits = parse_scalar(word, kOfferedType))
      numbers.push_back(float_value(kOfferedType.type, *bits));
  if (numbers.size() != split_values(text).size() || numbers.size() % 2 != 0 || numbers.size() > 4)
    fail_invalid("--mouse {}: expected X,Y or X,Y,CLICK_X,CLICK_Y", text);
  // One place is a button that is held where it was pressed.
  if (numbers.size() == 2) numbers.insert(numbers.end(), {numbers[0], numbers[1]});
  return numbers;
}

}  // namespace

void RenderInputs::declare(Arguments& arguments) {
  for (u32 i = 0; i < channels_.size(); ++i)
    arguments.text(fmt::format("--channel{}", i), "FILE[,OPTION...]", channels_[i],
                   fmt::format("A .png or .npy file for iChannel{}", i));
  arguments.text("--mouse", "X,Y", mouse_, "iMouse, in pixels");
  arguments.list("--set", "NAME=VALUES", settings_, "Set any uniform or push constant");
}

void RenderInputs::bind_channels(bool is_flipped) {
  TextureSettings defaults{.has_mipmaps = true, .is_flipped = is_flipped};
  defaults.sampler.wrap.fill(abi::Wrap::Repeat);
  const auto add = [&](ir::VariableId id, const TextureSettings& settings) {
    textures_.emplace_back(descriptors_->module, descriptors_->type_of(id), settings).bind_to((*descriptors_)[{id}]);
  };
  for (const ir::VariableId id : descriptors_->module.variables.ids())
    if (descriptors_->types[descriptors_->type_of(id)].kind == ir::DataType::Kind::Sampler) add(id, defaults);

  const std::array<ir::VariableId, 4> variables = channel_variables(*descriptors_);
  for (u32 i = 0; i < channels_.size(); ++i) {
    if (channels_[i].empty() && descriptors_->is_used(variables[i]))
      fail_invalid("the shader reads `{}`: give it an image with --channel{} FILE",
                   descriptors_->name_of({variables[i]}), i);
    if (channels_[i].empty()) continue;
    if (!variables[i]) fail_invalid("--channel{}: the shader has no texture for it", i);
    TextureSettings settings = defaults;
    settings.read(channels_[i]);
    add(variables[i], settings);
    std::copy_n(textures_.back().sizes().begin(), 3, &channel_sizes_[3 * i]);
  }
}

void RenderInputs::bind_block(ir::VariableId id) {
  const DataTypes& types = descriptors_->types;
  const Place whole{&blocks_.emplace_back(), descriptors_->type_of(id)};
  const bool is_push = descriptors_->module.variables[id].storage == ir::Storage::Push;
  const u64 size = types.byte_size(whole.type, 0), most = is_push ? abi::kMaxPushBytes : abi::kMaxBufferBytes;
  if (size > most) fail_limit("`{}` is past the limit of {} bytes", types[whole.type].name, most);
  // A short string keeps its bytes in itself, less aligned than a buffer must be.
  whole.block->bytes.reserve(sizeof(std::string));
  whole.block->bytes.resize(size);
  for (size_t i = 0; i < types[whole.type].members.size(); ++i) {
    uniforms_.push_back({whole.member(types, i)});
    uniforms_.back().place.name = types.member_name(whole.type, i);
  }
  if (is_push) {
    push_ = whole.block;
  } else {
    (*descriptors_)[{id}] = {.data = reinterpret_cast<std::byte*>(whole.block->bytes.data()),
                             .size = static_cast<u32>(size)};
  }
}

void RenderInputs::apply_settings() {
  for (const std::string& text : settings_) {
    const Assignment setting = parse_assignment("--set", text);
    const auto is_named = [&](const Uniform& uniform) { return uniform.place.name == setting.name; };
    const auto found = std::find_if(uniforms_.begin(), uniforms_.end(), is_named);
    if (found == uniforms_.end()) fail_invalid("--set: the shader has no uniform `{}`", setting.name);
    fill_place(descriptors_->types, found->place, setting.value);
    found->is_given = true;
  }
}

void RenderInputs::offer(std::initializer_list<std::string_view> names, const std::vector<double>& numbers) {
  for (Uniform& uniform : uniforms_) {
    const Place& place = uniform.place;
    if (uniform.is_given || std::find(names.begin(), names.end(), place.name) == names.end()) continue;
    uniform.is_offered = true;
    size_t next = 0;
    descriptors_->types.for_each_scalar(place.type, place.offset, 0, [&](ScalarType type, u64 offset) {
      const double number = next < numbers.size() ? numbers[next++] : 0;
      const u64 exact = float_bits(kOfferedType.type, is_float(type.type) ? number : std::trunc(number));
      const u64 bits = convert_scalar(exact, kOfferedType, type).value_or(0);
      std::memcpy(&place.block->bytes[offset], &bits, byte_size(type.type));
    });
  }
}

void RenderInputs::bind(binding::Descriptors& descriptors, const ir::Extent& size, bool is_shadertoy) {
  descriptors_ = &descriptors;
  bind_channels(is_shadertoy);
  for (const ir::VariableId id : descriptors.module.variables.ids()) {
    const ir::Storage storage = descriptors.module.variables[id].storage;
    if (storage == ir::Storage::Uniform || storage == ir::Storage::Push) bind_block(id);
  }
  apply_settings();
  offer({"iResolution", "u_resolution", "resolution"}, {1.0 * size[0], 1.0 * size[1], 1});
  offer({"iMouse", "u_mouse", "mouse"}, mouse_numbers(mouse_));
  offer({"iChannelResolution"}, channel_sizes_);
  offer({"iSampleRate"}, {kSampleRate});
}

void RenderInputs::start_frame(const FrameClock& clock, abi::Launch& launch) {
  const double time = clock.time + clock.frame / clock.rate;
  offer({"iTime", "u_time", "time", "iChannelTime"}, {time, time, time, time});
  offer({"iFrame", "u_frame", "frame"}, {1.0 * clock.frame});
  offer({"iTimeDelta"}, {1 / clock.rate});
  offer({"iFrameRate"}, {clock.rate});
  offer({"iDate"}, {0, 0, 0, time});
  for (const Uniform& uniform : uniforms_)
    if (clock.frame == 0 && !uniform.is_given && !uniform.is_offered)
      fmt::print(stderr, "weft: the uniform `{0}` is zero; set it with --set {0}=VALUES\n", uniform.place.name);
  if (push_ != nullptr) std::memcpy(launch.push.data(), push_->bytes.data(), push_->bytes.size());
}

}  // namespace weft::cli
