// weft render: runs a fragment shader over a whole image.
#include <algorithm>
#include <chrono>

#include "base/fail.h"
#include "cli/debug_flags.h"
#include "cli/files.h"
#include "cli/load_guard.h"
#include "cli/shader_flags.h"
#include "cli/terminal.h"
#include "host/render/animation.h"
#include "runtime/threads/pool.h"

namespace weft::cli {
namespace {

constexpr u32 kMaxFrames = 1'000'000;

constexpr const char* kRenderFooter =
    R"(The shader has a `main` with a colour output, or Shadertoy's `mainImage`. A *.json file is Shadertoy's export.
A channel's SOURCE is a .png or .npy file (linear,mipmap,repeat unless you say), or buffer-a to buffer-d (linear,clamp).
Channels 0 to 3 that are given nothing read buffers A to D.

  weft render waves.frag --size 1280x720 --time 4 --channel0 sky.png,clamp -o waves.png
  weft render image.frag --common common.glsl --buffer-a life.frag --skip 100

)";

/// "out.png" gives "out-0007.png".
std::string numbered_path(const std::string& path, u32 frame, u32 frame_count) {
  const size_t dot = path.rfind('.'), digits = std::max<size_t>(std::to_string(frame_count - 1).size(), 4);
  return fmt::format("{}-{:0{}}{}", path.substr(0, dot), frame, digits, path.substr(dot));
}

std::vector<double> mouse_numbers(std::string_view text) {
  std::vector<double> numbers;
  for (const std::string_view word : host::split_values(text)) {
    const std::optional<u64> bits = binding::parse_scalar(word, {ir::Type::F64});
    if (!bits) fail_invalid("--mouse {}: expected X,Y or X,Y,CLICK_X,CLICK_Y", text);
    numbers.push_back(float_value(ir::Type::F64, *bits));
  }
  return numbers;
}

class RenderCommand : public Command {
  void declare(Arguments& arguments) override {
    source_.declare(arguments);
    target_.declare(arguments);
    arguments.heading("Picture");
    arguments.text("-o,--output", "FILE", output_, "A .png file, or .npy for floats (default: out.png)");
    arguments.text("--size", "WxH", size_, "In pixels (default: 640x360)");
    arguments.real("--time", "SECONDS", settings_.time, "iTime at the first frame (default: 0)");
    arguments.number("--frames", 1, kMaxFrames, frames_, "Write this many, as out-0000.png, out-0001.png, ...");
    arguments.number("--skip", 0, kMaxFrames, skipped_, "Run this many frames before the first that is written");
    arguments.real("--fps", "RATE", settings_.rate, "Frames in a second of iTime (default: 30)");
    arguments.choice("--preview", {"auto", "always", "never"}, preview_, "Also draw the picture in the terminal");
    arguments.heading("Inputs");
    for (u32 i = 0; i < channels_.size(); ++i)
      arguments.text(fmt::format("--channel{}", i), "SOURCE[,OPTION...]", channels_[i], fmt::format("iChannel{}", i));
    arguments.text("--mouse", "X,Y", mouse_, "iMouse, in pixels");
    arguments.list("--set", "NAME=VALUES", uniforms_, "Set any uniform or push constant");
    arguments.heading("Shadertoy's other tabs");
    arguments.text("--common", "FILE", common_, "GLSL that comes before each pass's own");
    for (u32 i = 0; i < buffers_.size(); ++i)
      arguments.text(fmt::format("--buffer-{}", "abcd"[i]), "FILE", buffers_[i],
                     fmt::format("Buffer {}'s shader", "ABCD"[i]));
    arguments.list("--channel", "PASS:N=SOURCE", pass_channels_, "One channel of one pass: image, a, b, c or d");
    arguments.heading("Engine");
    arguments.number("-j,--threads", 1, runtime::kMaxThreads, threads_, "Default: WEFT_THREADS, or every core");
    arguments.flag("--interpret", interprets_, "Use the interpreter and not the JIT");
    debug_.declare(arguments, "X,Y", "Let debugPrintfEXT print at this gl_FragCoord alone");
    check_.declare(arguments);
    arguments.footer(std::string(kRenderFooter) + host::kTextureOptionsHelp);
  }

  int run() override {
    read_settings();
    const opt::DebugOptions debug = debug_.options();
    source_.glsl.debug_info = debug.timeout_seconds != 0 || settings_.is_checked || settings_.coverage != nullptr;
    host::LoadedToy toy = load(read_toy());
    opt::Options options = target_.options_for(toy.image.module);
    options.debug = debug;
    runtime::Pool pool(threads_ != 0 ? threads_ : runtime::default_thread_count());
    host::Animation animation(std::move(toy), settings_, options,
                              interprets_ ? runtime::Engine::Interpreter : runtime::default_engine(), pool);
    for (const std::string& name : animation.unset_uniforms())
      fmt::print(stderr, "weft: the uniform `{0}` is zero; set it with --set {0}=VALUES\n", name);
    animation.skip(skipped_);
    write_frames(animation);
    debug_.save_coverage();
    return check_.tell(animation.take_reports()) ? kFailure : kSuccess;
  }

  void read_settings() {
    host::check_image_name(output_);
    check_writable(path_of(0));
    check_apart(path_of(0), source_.path);
    const image::Extent size = host::parse_extent("--size", size_, 0);
    if (size[0] == 0 || size[1] == 0 || size[2] != 0) fail_invalid("--size {}: expected WIDTHxHEIGHT", size_);
    settings_.size = {size[0], size[1], 1};
    settings_.has_floats = has_extension(output_, ".npy");
    settings_.mouse = mouse_numbers(mouse_);
    settings_.is_checked = check_.is_asked();
    if (settings_.is_checked) check_.read_files();
    settings_.print_filter = debug_.print_filter();
    settings_.coverage = debug_.coverage();
    for (const std::string& text : uniforms_) settings_.uniforms.push_back(host::parse_assignment("--set", text));
  }

  host::Toy read_toy() const {
    host::Toy toy = host::Toy::load(source_.path);
    if (!common_.empty()) toy.common = host::read_source(common_);
    for (u32 i = 0; i < buffers_.size(); ++i)
      if (!buffers_[i].empty()) toy.set_source(std::string{"abcd"[i]}, host::read_source(buffers_[i]));
    for (u32 i = 0; i < channels_.size(); ++i)
      if (!channels_[i].empty()) toy.set_channel("", i, {channels_[i]});
    for (const std::string& text : pass_channels_) {
      const auto [name, source] = host::parse_assignment("--channel", text);
      const u32 number = name.back() - '0';
      if (name.size() < 3 || name[name.size() - 2] != ':' || number >= host::kChannelCount)
        fail_invalid("--channel {}: expected PASS:N=SOURCE, as in b:0=buffer-a", text);
      toy.set_channel(name.substr(0, name.size() - 2), number, {source});
    }
    return toy;
  }

  host::LoadedToy load(const host::Toy& toy) const {
    const LoadGuard guard(source_.path);
    return {toy, settings_, source_.glsl, source_.read};
  }

  std::string path_of(u32 frame) const { return frames_ == 0 ? output_ : numbered_path(output_, frame, frames_); }

  void write_frames(host::Animation& animation) const {
    const u32 count = std::max(frames_, 1U);
    std::chrono::duration<double, std::milli> shading{};
    const image::HostImage* picture = nullptr;
    u32 frame = 0;
    for (ProgressBar progress(count, "frames"); frame < count; ++frame) {
      const auto start = std::chrono::steady_clock::now();
      picture = &animation.next_frame();
      shading += std::chrono::steady_clock::now() - start;
      write_file(path_of(frame), host::encode_image(output_, *picture, {}));
      if (count > 1) progress.advance();
    }
    if (check_.wants_json) return;
    if (preview_ == "always" || (preview_ == "auto" && shows_colors())) write_file("-", preview_of(*picture));
    fmt::print("{}{}: {} x {}, shaded in {:.1f} ms{}\n", path_of(0), count > 1 ? " to " + path_of(count - 1) : "",
               settings_.size[0], settings_.size[1], shading.count() / count, count > 1 ? " a frame" : "");
  }

  SourceFlags source_;
  TargetFlags target_;
  DebugFlags debug_;
  CheckFlags check_;
  host::RenderSettings settings_;
  std::array<std::string, host::kChannelCount> channels_;
  std::array<std::string, host::kBufferCount> buffers_;
  std::vector<std::string> uniforms_, pass_channels_;
  std::string common_, mouse_;
  std::string output_ = "out.png", size_ = "640x360", preview_ = "auto";
  u32 frames_ = 0;
  u32 skipped_ = 0;
  u32 threads_ = 0;
  bool interprets_ = false;
};

const Registration kRenderCommand("render", "Draw a picture with a fragment or Shadertoy shader",
                                  make_command<RenderCommand>);

}  // namespace
}  // namespace weft::cli
