#include "host/render/toy.h"

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "base/fail.h"

namespace weft::host {
namespace {

using Json = nlohmann::json;

/// The site's own export and its API name some fields differently.
std::string text_field(const Json& object, const char* name, const char* other_name = "") {
  const Json& field = object.contains(name) ? object.at(name) : object.value(other_name, Json(""));
  return field.is_string() ? field.get<std::string>() : field.dump();
}

class ExportReader {
 public:
  ExportReader(const Json& json, const std::string& path) : path_(path) {
    const Json& passes = only_shader(json).at("renderpass");
    for (const Json& pass : passes)
      if (text_field(pass, "type") == "buffer") number_buffer(pass);
    for (const Json& pass : passes) read_pass(pass);
    if (toy.image.source.name.empty()) fail_invalid("{}: the shader has no Image tab", path);
  }

  Toy toy;

 private:
  const Json& only_shader(const Json& json) const {
    for (const char* wrapper : {"Shader", "shaders"})
      if (json.contains(wrapper)) return only_shader(json.at(wrapper));
    if (json.is_array() && json.size() != 1) fail_invalid("{} holds {} shaders, and not one", path_, json.size());
    return json.is_array() ? json[0] : json;
  }

  void number_buffer(const Json& pass) {
    const std::string name = text_field(pass, "name");
    u32 number = name.starts_with("Buf") ? name.back() - 'A' : buffers_.size();
    if (number >= kBufferCount || toy.buffers[number])
      fail_invalid("{}: `{}` is not one of Buffers A to D", path_, name);
    toy.buffers[number].emplace();
    buffers_[&pass] = number;
    for (const Json& output : pass.value("outputs", Json::array())) buffer_ids_[text_field(output, "id")] = number;
  }

  void read_pass(const Json& json) {
    const std::string type = text_field(json, "type"), name = text_field(json, "name");
    if (type == "sound" || type == "cubemap") return;  // A pass that reads a cube's pass is refused for it.
    const SourceText source{fmt::format("{} ({})", path_, name.empty() ? type : name), json.at("code")};
    if (type == "common") return void(toy.common = source);
    if (type != "buffer" && type != "image") fail_unsupported("{}: a pass of the type `{}` is not known", path_, type);
    Toy::Pass& pass = type == "image" ? toy.image : *toy.buffers[buffers_.at(&json)];
    pass.source = source;
    for (const Json& input : json.value("inputs", Json::array())) {
      const u32 number = input.at("channel");
      if (number >= kChannelCount) fail_invalid("{}: there is no channel {}", source.name, number);
      pass.channels[number] = channel_of(input);
    }
  }

  Channel channel_of(const Json& input) const {
    const std::string type = text_field(input, "ctype", "type");
    const Json sampler = input.value("sampler", Json::object());
    const std::string filter = text_field(sampler, "filter");
    const std::string options = fmt::format(",{},{},{}", filter == "nearest" ? "nearest" : "linear",
                                            filter == "mipmap" ? "mipmap" : "no-mipmap",
                                            text_field(sampler, "wrap") == "repeat" ? "repeat" : "clamp");
    if (type == "keyboard") return {"256x3"};  // No key is down.
    if (type == "buffer") {
      const auto found = buffer_ids_.find(text_field(input, "id"));
      return {found == buffer_ids_.end() ? "1x1" : fmt::format("buffer-{}{}", "abcd"[found->second], options)};
    }
    if (type != "texture") return {.problem = fmt::format("the export has a {} there", type)};

    // Only the name counts, so that an export cannot have any file on this machine read.
    const std::filesystem::path name = std::filesystem::path(text_field(input, "src", "filepath")).filename();
    const std::filesystem::path file = (std::filesystem::path(path_).parent_path() / name).replace_extension(".png");
    if (std::error_code missing; !is_regular_file(file, missing))
      return {.problem =
                  fmt::format("the export has the texture {} there, and there is no {}", name.string(), file.string())};
    return {file.string() + options + (text_field(sampler, "vflip") == "false" ? ",no-flip" : "") +
            (text_field(sampler, "srgb") == "true" ? ",srgb" : "")};
  }

  const std::string& path_;
  std::map<const Json*, u32> buffers_;
  std::map<std::string, u32> buffer_ids_;
};

u32 buffer_of_tab(std::string_view tab) {
  const std::optional<u32> number = buffer_named(fmt::format("buffer-{}", tab));
  if (!number) fail_invalid("a pass is `image`, `a`, `b`, `c` or `d`, not `{}`", tab);
  return *number;
}

}  // namespace

SourceText read_source(const std::string& path) { return {path, glsl::read_file(path)}; }

Toy Toy::load(const std::string& path) {
  if (!glsl::has_extension(path, ".json")) return {.image = {read_source(path)}};
  constexpr int kMostNesting = 32;
  const auto check_depth = [&](int depth, Json::parse_event_t, const Json&) {
    if (depth > kMostNesting) fail_limit("{} nests deeper than the limit of {}", path, kMostNesting);
    return true;
  };
  try {
    return ExportReader(Json::parse(glsl::utf8_text(glsl::read_file(path), path), check_depth), path).toy;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    fail_invalid("{}: this is not a shader as Shadertoy exports it: {}", path, message.substr(message.find("] ") + 2));
  }
}

void Toy::set_source(std::string_view tab, SourceText source) {
  if (tab == "common" || tab == "image") {
    (tab == "common" ? common : image.source) = std::move(source);
    return;
  }
  std::optional<Pass>& pass = buffers[buffer_of_tab(tab)];
  (pass ? *pass : pass.emplace()).source = std::move(source);
}

void Toy::set_channel(std::string_view pass, u32 number, const Channel& channel) {
  if (pass.empty() || pass == "image") {
    image.channels.at(number) = channel;
    for (std::optional<Pass>& buffer : buffers)
      if (pass.empty() && buffer && buffer->channels[number].text.empty()) buffer->channels[number] = channel;
    return;
  }
  std::optional<Pass>& buffer = buffers[buffer_of_tab(pass)];
  if (!buffer) fail_invalid("there is no shader for buffer {}", pass);
  buffer->channels.at(number) = channel;
}

std::optional<u32> buffer_named(std::string_view source) {
  const bool is_buffer = source.size() == 8 && source.starts_with("buffer-") && source[7] >= 'a' && source[7] <= 'd';
  return is_buffer ? std::optional<u32>(source[7] - 'a') : std::nullopt;
}

}  // namespace weft::host
