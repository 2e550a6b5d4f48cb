// weft run: runs a compute shader on buffers that the command line gives.
#include <algorithm>
#include <csignal>

#include "cli/buffers.h"
#include "cli/files.h"
#include "cli/images.h"
#include "cli/lowering_flags.h"
#include "cli/shader_flags.h"
#include "ir/fail.h"
#include "opt/passes.h"
#include "runtime/kernel.h"
#include "runtime/pool.h"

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
                   "How many workgroups to run (default: 1, or enough for an output image)");
    arguments.text("-n,--invocations", "X[,Y[,Z]]", invocations_, "Or enough workgroups for this many invocations");
    arguments.number("-j,--threads", 1, runtime::kMaxThreads, threads_, "Default: WEFT_THREADS, or every core");
    arguments.flag("--interpret", interprets_, "Use the interpreter and not the JIT");
    debug_.declare(arguments);
    arguments.flag("--check", checks_, "Report stray indices, races, uninitialised memory and undefined results");
    arguments.flag("--json", prints_json_, "Check, and print the reports as JSON");
    lowering_.declare(arguments);
    arguments.footer(fmt::format("{}\n\n{}", kRunFooter, kTextureOptionsHelp));
  }

  int run() override {
    const runtime::Engine engine = chosen_engine();
    const opt::DebugOptions debug = debug_.options();
    ir::Module module = load(engine == runtime::Engine::Checker, debug.timeout_seconds != 0);
    opt::Options options = target_.options_for(module);
    options.robust = true;
    options.debug = debug;

    // Lowering turns doubles in memory into words, and users still want to see doubles.
    const ir::Module interface = specialised_interface(module, options);
    Descriptors descriptors(interface, binding::used_variables(module));
    if (const opt::Lowerings lowerings = lowering_.lowerings(); !lowerings.empty())
      opt::lower_for_target(module, lowerings);
    const runtime::Kernel kernel(std::move(module), options, engine);

    images_.bind(descriptors, buffers_.saved());
    abi::Launch launch{.group_count = group_count(kernel.local_size())};
    buffers_.bind(descriptors, launch);
    launch.bindings = descriptors.bindings();

    explain_stray_addresses(interface);
    runtime::Pool pool(threads_ != 0 ? threads_ : runtime::default_thread_count());
    const runtime::Reports reports = kernel.dispatch(launch, pool, buffers_.addressable());
    write_outputs(reports);
    return reports.empty() ? kSuccess : kFailure;
  }

  runtime::Engine chosen_engine() const {
    if (checks_ || prints_json_ || runtime::is_check_asked()) return runtime::Engine::Checker;
    return interprets_ ? runtime::Engine::Interpreter : runtime::default_engine();
  }

  ir::Module load(bool is_checked, bool has_timeout) {
    source_.read.keeps_unused = true;
    source_.read.keeps_variables = is_checked;
    source_.glsl.debug_info = is_checked || has_timeout;
    ir::Module module = source_.load();
    if (module.stage != ir::Stage::Compute) fail_invalid("{} is not a compute shader", source_.path);
    return module;
  }

  void write_outputs(const runtime::Reports& reports) {
    if (prints_json_) {
      write_file("-", check::to_json(reports));
    } else {
      for (const check::Report& report : reports) fmt::print(stderr, "{}", check::to_text(report));
    }
    buffers_.write_outputs();
    images_.write_outputs();
    if (!prints_json_ && !buffers_.has_outputs() && !images_.has_outputs()) buffers_.print_summary();
  }

  std::array<u32, 3> group_count(const std::array<u32, 3>& local_size) const {
    if (!groups_.empty() && !invocations_.empty()) fail_invalid("give --groups or --invocations, not both");
    if (!groups_.empty()) return parse_extent("--groups", groups_);
    std::array<u32, 3> count =
        invocations_.empty() ? images_.output_extent() : parse_extent("--invocations", invocations_);
    for (int axis = 0; axis < 3; ++axis) count[axis] = (u64{count[axis]} + local_size[axis] - 1) / local_size[axis];
    return count;
  }

  SourceFlags source_;
  TargetFlags target_;
  DebugFlags debug_;
  LoweringFlags lowering_;
  Buffers buffers_;
  Images images_;
  std::string groups_, invocations_;
  u32 threads_ = 0;
  bool interprets_ = false;
  bool checks_ = false;
  bool prints_json_ = false;
};

const Registration kRunCommand("run", "Run a compute shader on files or values", make_command<RunCommand>);

}  // namespace
}  // namespace weft::cli
