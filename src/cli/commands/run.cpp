// weft run: runs a compute shader on buffers that the command line gives.
#include <algorithm>
#include <csignal>

#include "base/fail.h"
#include "base/output_file.h"
#include "cli/buffer_flags.h"
#include "cli/debug_flags.h"
#include "cli/files.h"
#include "cli/images.h"
#include "cli/lowering_flags.h"
#include "cli/shader_flags.h"
#include "host/workgroups.h"
#include "opt/passes.h"
#include "runtime/kernel.h"
#include "runtime/threads/pool.h"

namespace weft::cli {
namespace {

constexpr const char* kRunFooter =
    R"(NAME is a variable, a block, a member (light.colour, data[3]), BINDING or SET:BINDING.
SOURCE is a .npy file, a .txt, .csv or .tsv file, any other file as raw bytes, a list (1,2.5,0xff),
or zeros, ones, range or random, with :LENGTH for a runtime array.
With no --print or --output, the start of each buffer that the shader may write is printed.

  weft run saxpy.comp -b x=x.npy -b y=zeros:1024 -c a=2 -c n=1024 --invocations 1024 -o y=y.npy)";

// A buffer device address has no bounds to check, so a stray one can only be explained.
void explain_stray_addresses(const ir::Module& module) {
  const auto is_address = [](const ir::DataType& type) { return type.kind == ir::DataType::Kind::Address; };
  if (std::none_of(module.types.begin(), module.types.end(), is_address)) return;
  std::signal(SIGSEGV, [](int) {
    fail_from_signal("weft: the shader used a buffer device address that is not within a buffer\n");
  });
}

ir::Module specialised_interface(ir::Module module, const opt::Options& options) {
  module.functions = {};
  opt::specialise(module, options);
  return module;
}

class RunCommand : public Command {
  void declare(Arguments& arguments) override {
    source_.declare(arguments);
    target_.declare(arguments);
    arguments.heading("Data");
    buffers_.declare(arguments);
    images_.declare(arguments);
    arguments.heading("Dispatch");
    arguments.text("-g,--groups", "X[,Y[,Z]]", groups_,
                   "How many workgroups to run (default: enough for the data, where that is plain)");
    arguments.text("-n,--invocations", "X[,Y[,Z]]", invocations_, "Or enough workgroups for this many invocations");
    arguments.number("-j,--threads", 1, runtime::kMaxThreads, threads_, "Default: WEFT_THREADS, or every core");
    arguments.flag("--interpret", interprets_, "Use the interpreter and not the JIT");
    debug_.declare(arguments, "X[,Y[,Z]]", "Let debugPrintfEXT print in this global invocation alone");
    check_.declare(arguments);
    lowering_.declare(arguments);
    arguments.footer(fmt::format("{}\n\n{}", kRunFooter, host::kTextureOptionsHelp));
  }

  int run() override {
    const runtime::Engine engine = chosen_engine();
    const opt::DebugOptions debug = debug_.options();
    runtime::Coverage* const coverage = debug_.coverage();
    if (engine == runtime::Engine::Checker) check_.read_files();
    check_outputs();
    ir::Module module = load(engine == runtime::Engine::Checker, debug.timeout_seconds != 0 || coverage != nullptr);
    opt::Options options = target_.options_for(module);
    options.robust = true;
    options.debug = debug;

    // Lowering turns doubles in memory into words, and users still want to see doubles.
    const ir::Module interface = specialised_interface(module, options);
    binding::Descriptors descriptors(interface, binding::used_variables(module));
    const bool is_counted = !groups_.empty() || !invocations_.empty();
    ir::Module as_read = is_counted ? ir::Module() : module;
    if (const lower::Lowerings lowerings = lowering_.lowerings(); !lowerings.empty()) {
      if (coverage != nullptr) fail_unsupported("lines cannot be counted in code that is lowered for a GPU");
      lower::lower_for_target(module, lowerings);
    }
    if (coverage != nullptr) coverage->count(module);
    const runtime::Kernel kernel(std::move(module), options, engine);

    images_.bind(descriptors, buffers_.saved());
    abi::Launch launch{.group_count = group_count(kernel.local_size())};
    host::Buffers buffers(descriptors);
    buffers_.fill(descriptors.types, buffers);
    buffers.bind(launch);
    launch.bindings = descriptors.bindings();
    if (!is_counted && !images_.has_outputs())
      launch.group_count =
          host::workgroups_needed(std::move(as_read), options, launch, buffers.addressable(), {"-n ", "-g 1"});

    explain_stray_addresses(interface);
    runtime::Pool pool(threads_ != 0 ? threads_ : runtime::default_thread_count());
    const bool has_faults = check_.tell(kernel.dispatch(launch, pool, buffers.addressable()));
    debug_.save_coverage();
    write_outputs(descriptors.types, buffers);
    return has_faults ? kFailure : kSuccess;
  }

  void check_outputs() {
    std::vector<std::string> paths;
    for (const std::string& text : buffers_.saved()) {
      const std::string path = host::parse_assignment("--output", text).value;
      source_.check_output(path);
      const auto is_this = [&](const std::string& earlier) { return is_same_file(earlier, path); };
      if (OutputFile(path).is_replaced() && std::any_of(paths.begin(), paths.end(), is_this))
        fail_invalid("two outputs would be written to {}", path);
      paths.push_back(path);
    }
  }

  runtime::Engine chosen_engine() const {
    if (check_.is_asked() || runtime::is_check_asked()) return runtime::Engine::Checker;
    return interprets_ ? runtime::Engine::Interpreter : runtime::default_engine();
  }

  ir::Module load(bool is_checked, bool needs_lines) {
    source_.given = buffers_.input_names();
    source_.read.keeps_unused = true;
    source_.read.keeps_variables = is_checked;
    source_.glsl.debug_info = is_checked || needs_lines;
    ir::Module module = source_.load();
    if (module.stage != ir::Stage::Compute) fail_invalid("{} is not a compute shader", source_.path);
    return module;
  }

  void write_outputs(const binding::DataTypes& types, host::Buffers& buffers) {
    buffers_.write_outputs(types, buffers);
    images_.write_outputs();
    if (!check_.wants_json && !buffers_.has_outputs() && !images_.has_outputs()) write_file("-", buffers.summary());
  }

  std::array<u32, 3> group_count(const std::array<u32, 3>& local_size) const {
    if (!groups_.empty() && !invocations_.empty()) fail_invalid("give --groups or --invocations, not both");
    if (!groups_.empty()) return host::parse_extent("--groups", groups_);
    return host::workgroups_covering(
        invocations_.empty() ? images_.output_extent() : host::parse_extent("--invocations", invocations_), local_size);
  }

  SourceFlags source_;
  TargetFlags target_;
  DebugFlags debug_;
  CheckFlags check_;
  LoweringFlags lowering_;
  BufferFlags buffers_;
  Images images_;
  std::string groups_, invocations_;
  u32 threads_ = 0;
  bool interprets_ = false;
};

const Registration kRunCommand("run", "Run a compute shader on files or values", make_command<RunCommand>);

}  // namespace
}  // namespace weft::cli
