// weft render: runs a fragment shader over a whole image.
#include <algorithm>
#include <cmath>

#include "cli/files.h"
#include "cli/render_inputs.h"
#include "cli/render_source.h"
#include "cli/terminal.h"
#include "cli/values.h"
#include "ir/fail.h"
#include "opt/fragment.h"
#include "runtime/kernel.h"
#include "runtime/pool.h"

namespace weft::cli {
namespace {

constexpr u32 kMaxFrames = 1'000'000;

constexpr const char* kRenderFooter =
    R"(The shader has a `main` with a colour output, or Shadertoy's `mainImage`. A channel starts as linear,mipmap,repeat.

  weft render waves.frag --size 1280x720 --time 4 --channel0 sky.png,clamp -o waves.png

)";

/// "out.png" gives "out-0007.png".
std::string numbered_path(const std::string& path, u32 frame, u32 frame_count) {
  const size_t dot = path.rfind('.'), digits = std::max<size_t>(std::to_string(frame_count - 1).size(), 4);
  return fmt::format("{}-{:0{}}{}", path.substr(0, dot), frame, digits, path.substr(dot));
}

/// glslang gives binding 0 to each loose uniform that is not used, which would then replace the one that is.
void separate_bindings(ir::Module& module) {
  std::vector<ir::Variable*> bound;
  for (ir::Variable& variable : module.variables)
    if (ir::has_descriptor(variable.storage)) bound.push_back(&variable);
  std::stable_sort(bound.begin(), bound.end(),
                   [](auto* a, auto* b) { return std::pair(a->set, a->binding) < std::pair(b->set, b->binding); });
  for (size_t i = 1; i < bound.size(); ++i)
    if (bound[i]->set == bound[i - 1]->set) bound[i]->binding = std::max(bound[i]->binding, bound[i - 1]->binding + 1);
}

class RenderCommand : public Command {
  void declare(Arguments& arguments) override {
    source_.declare(arguments);
    target_.declare(arguments);
    arguments.heading("Picture");
    arguments.text("-o,--output", "FILE", output_, "A .png file, or .npy for floats (default: out.png)");
    arguments.text("--size", "WxH", size_, "In pixels (default: 640x360)");
    arguments.real("--time", "SECONDS", clock_.time, "iTime at the first frame (default: 0)");
    arguments.number("--frames", 1, kMaxFrames, frames_, "Write this many, as out-0000.png, out-0001.png, ...");
    arguments.real("--fps", "RATE", clock_.rate, "Frames in a second of iTime (default: 30)");
    arguments.choice("--preview", {"auto", "always", "never"}, preview_, "Also draw the picture in the terminal");
    arguments.heading("Inputs");
    inputs_.declare(arguments);
    arguments.heading("Engine");
    arguments.number("-j,--threads", 1, runtime::kMaxThreads, threads_, "Default: WEFT_THREADS, or every core");
    arguments.flag("--interpret", interprets_, "Use the interpreter and not the JIT");
    arguments.real("--timeout", "SECONDS", debug_.timeout_seconds,
                   "Stop a frame after this long, and say in which loop");
    arguments.footer(std::string(kRenderFooter) + kTextureOptionsHelp);
  }

  int run() override {
    const runtime::HostImage picture = blank_picture();
    source_.read.keeps_unused = true;
    const opt::DebugOptions debug{.timeout_seconds = debug_.options().timeout_seconds};
    source_.glsl.debug_info = debug.timeout_seconds != 0;
    RenderSource source = load_render_source(source_);
    if (source.module.stage != ir::Stage::Fragment) fail_invalid("{} is not a fragment shader", source_.path);
    separate_bindings(source.module);
    const ir::VariableId target = opt::fragment_to_compute(source.module);
    opt::Options options = target_.options_for(source.module);
    options.robust = true;
    options.debug = debug;
    Table<ir::VariableId, u8> is_used = binding::used_variables(source.module);
    const runtime::Kernel kernel(std::move(source.module), options,
                                 interprets_ ? runtime::Engine::Interpreter : runtime::default_engine());

    binding::Descriptors descriptors(kernel.interface(), std::move(is_used));
    const abi::ImageView view = picture.view();
    descriptors[{target}].image = &view;
    inputs_.bind(descriptors, picture.extent, source.is_shadertoy);
    const auto tiles = [&](u32 axis) { return (picture.extent[axis] + opt::kTileSize - 1) / opt::kTileSize; };
    render_frames(kernel, {.bindings = descriptors.bindings(), .group_count = {tiles(0), tiles(1), 1}}, picture,
                  source.is_shadertoy);
    return kSuccess;
  }

  runtime::HostImage blank_picture() const {
    check_image_path(output_);
    if (!std::isfinite(clock_.time)) fail_invalid("--time {}: expected a finite number", clock_.time);
    if (!(clock_.rate > 0) || std::isinf(clock_.rate))
      fail_invalid("--fps {}: expected a positive number", clock_.rate);
    const ir::Extent size = parse_extent("--size", size_, 0);
    if (size[0] == 0 || size[1] == 0 || size[2] != 0) fail_invalid("--size {}: expected WIDTHxHEIGHT", size_);
    if (std::max(size[0], size[1]) > abi::kMaxImageExtent)
      fail_limit("--size {}: past the limit of {} pixels a side", size_, abi::kMaxImageExtent);
    const ir::Format* format = ir::find_format(has_extension(output_, ".npy") ? "rgba32f" : "rgba8");
    return runtime::HostImage({.format = format, .extent = {size[0], size[1], 1}});
  }

  void render_frames(const runtime::Kernel& kernel, abi::Launch launch, const runtime::HostImage& picture,
                     bool is_flipped) {
    runtime::Pool pool(threads_ != 0 ? threads_ : runtime::default_thread_count());
    const auto path_of = [&](u32 frame) { return frames_ == 0 ? output_ : numbered_path(output_, frame, frames_); };
    const u32 count = std::max(frames_, 1U);
    std::chrono::duration<double, std::milli> shading{};
    for (ProgressBar progress(count, "frames"); clock_.frame < count; ++clock_.frame) {
      inputs_.start_frame(clock_, launch);
      // A pixel that is discarded stays transparent.
      std::fill_n(picture.data, picture.bytes(), std::byte{});
      const auto start = std::chrono::steady_clock::now();
      kernel.dispatch(launch, pool);
      shading += std::chrono::steady_clock::now() - start;
      if (is_flipped) flip_rows(picture);
      write_image(path_of(clock_.frame), picture, {});
      if (count > 1) progress.advance();
    }
    if (preview_ == "always" || (preview_ == "auto" && shows_colors())) write_file("-", preview_of(picture));
    fmt::print("{}{}: {} x {}, shaded in {:.1f} ms{}\n", path_of(0), count > 1 ? " to " + path_of(count - 1) : "",
               picture.extent[0], picture.extent[1], shading.count() / count, count > 1 ? " a frame" : "");
  }

  SourceFlags source_;
  TargetFlags target_;
  DebugFlags debug_;
  RenderInputs inputs_;
  FrameClock clock_;
  std::string output_ = "out.png", size_ = "640x360", preview_ = "auto";
  u32 frames_ = 0;
  u32 threads_ = 0;
  bool interprets_ = false;
};

const Registration kRenderCommand("render", "Draw a picture with a fragment or Shadertoy shader",
                                  make_command<RenderCommand>);

}  // namespace
}  // namespace weft::cli
