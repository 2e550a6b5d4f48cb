// `weft opt`
#include "base/fail.h"
#include "cli/files.h"
#include "cli/lowering_flags.h"
#include "cli/shader_flags.h"
#include "host/dialects/opengl.h"
#include "spirv/writer/write.h"

namespace weft::cli {
namespace {

class OptCommand : public Command {
  void declare(Arguments& arguments) override {
    source_.declare(arguments);
    arguments.text("-o,--output", "FILE", output_, "Where to write the SPIR-V, or - for standard output").required();
    arguments.choice("--vulkan", {"1.0", "1.1", "1.2", "1.3"}, vulkan_,
                     "The Vulkan to compile GLSL for (default: 1.2)");
    arguments.flag("--text", writes_text_, "Write assembly text");
    arguments.flag("--validate", validates_, "Also run spirv-val's checks, on the input and the output (much slower)");
    lowering_.declare(arguments);
    arguments.heading("Finding a fault");
    arguments.list("--skip", "PASS", options_.passes.skip, "Leave out an optional pass");
    arguments.flag("--verify", options_.passes.verify, "Verify the IR after each pass");
    arguments.footer("Every entry point is kept, unless --entry names one. A GLSL file's extension gives its stage.");
  }

  int run() override {
    if (has_extension(source_.path, ".ir")) fail_unsupported("{}: `weft opt` takes GLSL or SPIR-V", source_.path);
    // SPIR-V may be optimised in place.
    const bool is_in_place = !writes_text_ && is_same_file(output_, source_.path) && !host::is_glsl_file(source_.path);
    is_in_place ? check_writable(output_) : source_.check_output(output_);
    source_.takes_opengl = false;
    source_.glsl.vulkan_minor = vulkan_.back() - '0';
    source_.glsl.validates = validates_;
    const std::vector<u32> words = optimised(source_.load_words());
    const std::string_view bytes(reinterpret_cast<const char*>(words.data()), 4 * words.size());
    write_file(output_, writes_text_ ? glsl::disassemble(words) : bytes);
    return kSuccess;
  }

  std::vector<u32> optimised(std::span<const u32> source) {
    options_.entry_point = source_.read.entry_point;
    options_.fast_math = source_.read.fast_math;
    options_.lowerings = lowering_.lowerings();
    std::vector<u32> words;
    try {
      words = spirv::optimise(source, options_);
    } catch (const Error& error) {
      throw Error(error.kind(), source_.path + ": " + error.what());
    }
    try {
      if (validates_) glsl::validate(words);
    } catch (const Error& error) {
      fail_internal("{}: the output would be {}", source_.path, error.what());
    }
    return words;
  }

  SourceFlags source_;
  LoweringFlags lowering_;
  spirv::OptimiseOptions options_;
  std::string output_;
  std::string vulkan_ = "1.2";
  bool writes_text_ = false;
  bool validates_ = false;
};

const Registration kOptCommand("opt", "Optimise SPIR-V, and lower doubles for GPUs that have none",
                               make_command<OptCommand>);

}  // namespace
}  // namespace weft::cli
