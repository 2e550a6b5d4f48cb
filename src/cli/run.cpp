// weft run: runs a compute shader on buffers that the command line gives.
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/buffers.h"
#include "cli/images.h"
#include "cli/shader_flags.h"
#include "ir/fail.h"
#include "runtime/kernel.h"
#include "runtime/pool.h"

namespace weft::cli {
namespace {

constexpr const char* kRunFooter =
    R"(NAME is a variable, a block, a member (light.colour, data[3]), BINDING or SET:BINDING.
SOURCE is a .npy file, a .txt or .csv file, any other file as raw bytes, a list (1,2.5,0xff),
or zeros, ones, range or random, with :LENGTH for a runtime array.
With no --print or --output, the start of each buffer that the shader may write is printed.

  weft run saxpy.comp -b x=x.npy -b y=zeros:1024 -c a=2 -c n=1024 --invocations 1024 -o y=y.npy)";

// A buffer device address has no bounds to check, so a stray one can only be explained.
void explain_stray_addresses(const ir::Module& module) {
  const auto is_address = [](const ir::DataType& type) { return type.kind == ir::DataType::Kind::Address; };
  if (std::none_of(module.types.begin(), module.types.end(), is_address)) return;
  std::signal(SIGSEGV, [](int) {
    static constexpr char kMessage[] = "weft: the shader used a buffer device address that is not within a buffer\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage, sizeof kMessage - 1);
    _exit(kFailure);
  });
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
    arguments.footer(fmt::format("{}\n\n{}", kRunFooter, kTextureOptionsHelp));
  }

  int run() override {
    source_.read.keeps_unused = true;
    const opt::DebugOptions debug = debug_.options();
    source_.glsl.debug_info = debug.timeout_seconds != 0;
    ir::Module module = source_.load();
    if (module.stage != ir::Stage::Compute) fail_invalid("{} is not a compute shader", source_.path);
    opt::Options options = target_.options_for(module);
    options.robust = true;
    options.debug = debug;
    Table<ir::VariableId, u8> is_used = binding::used_variables(module);
    const runtime::Kernel kernel(std::move(module), options,
                                 interprets_ ? runtime::Engine::Interpreter : runtime::default_engine());

    Descriptors descriptors(kernel.interface(), std::move(is_used));
    images_.bind(descriptors, buffers_.saved());
    abi::Launch launch{.group_count = group_count(kernel.local_size())};
    buffers_.bind(descriptors, launch);
    launch.bindings = descriptors.bindings();

    explain_stray_addresses(kernel.interface());
    runtime::Pool pool(threads_ != 0 ? threads_ : runtime::default_thread_count());
    kernel.dispatch(launch, pool);

    buffers_.write_outputs();
    images_.write_outputs();
    if (!buffers_.has_outputs() && !images_.has_outputs()) buffers_.print_summary();
    return kSuccess;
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
  Buffers buffers_;
  Images images_;
  std::string groups_, invocations_;
  u32 threads_ = 0;
  bool interprets_ = false;
};

const Registration kRunCommand("run", "Run a compute shader on files or values", make_command<RunCommand>);

}  // namespace
}  // namespace weft::cli
