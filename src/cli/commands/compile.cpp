// weft compile: shows what the compiler makes of a shader, and how long each pass takes.
#include "compiler/compile.h"

#include <algorithm>

#include "base/fail.h"
#include "cli/files.h"
#include "cli/shader_flags.h"
#include "compiler/pipeline.h"
#include "graphics/lone_shader.h"
#include "ir/text/text.h"

namespace weft::cli {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

/// Keeps each pass's time, and prints the IR after the chosen ones as it goes, in case a later one fails.
class PassLog : public opt::Observer {
 public:
  PassLog(std::span<const std::string> shown, std::string* collected) : shown_(shown), collected_(collected) {}

  void after_pass(std::string_view name, const ir::Module& module, std::chrono::nanoseconds time) override {
    u32 size = 0;
    for (const ir::Function& function : module.functions) size += function.size();
    const auto turn = 1 + std::count_if(rows_.begin(), rows_.end(), [&](const Row& row) { return row.name == name; });
    rows_.push_back({std::string(name), turn == 1 ? std::string(name) : fmt::format("{}.{}", name, turn), time, size});
    const auto is_named = [&](const std::string& wanted) { return rows_.back().answers_to(wanted); };
    if (std::any_of(shown_.begin(), shown_.end(), is_named))
      emit(fmt::format("// After {}\n{}\n", rows_.back().label, ir::print(module)));
  }

  void emit(std::string_view text) {
    if (collected_ != nullptr) return void(collected_->append(text));
    write_file("-", text);
    std::fflush(stdout);
  }

  bool has_run(std::string_view name) const {
    return std::any_of(rows_.begin(), rows_.end(), [&](const Row& row) { return row.answers_to(name); });
  }

  std::string names() const {
    std::string list;
    for (const Row& row : rows_) list += " " + row.label;
    return list;
  }

  void print_times() const {
    fmt::print(stderr, "{:<24}{:>9}{:>9}\n", "pass", "ms", "values");
    Milliseconds total{};
    for (const Row& row : rows_) {
      fmt::print(stderr, "{:<24}{:>9.3f}{:>9}\n", row.label, row.time.count(), row.size);
      total += row.time;
    }
    fmt::print(stderr, "{:<24}{:>9.3f}\n", "total", total.count());
  }

 private:
  struct Row {
    std::string name;
    std::string label;  // tells apart the turns of a pass that runs more than once
    Milliseconds time;
    u32 size;
    bool answers_to(std::string_view wanted) const { return wanted == "all" || wanted == name || wanted == label; }
  };

  std::span<const std::string> shown_;
  std::string* collected_;  // or null, for standard output
  std::vector<Row> rows_;
};

class CompileCommand : public Command {
  void declare(Arguments& arguments) override {
    source_.declare(arguments);
    target_.declare(arguments);
    arguments.flag("--robust", is_robust_, "Check the bounds of buffers, as `weft run` does");
    arguments.flag("-g,--lines", source_.glsl.debug_info, "Keep GLSL line numbers");
    arguments.heading("Output");
    arguments.choice("--emit", {"ir", "asm", "none"}, emit_, "The optimised IR (the default), or the machine code");
    arguments.choice("--target", {"native", "avx2", "avx512", "aarch64", "armv8.0"}, cpu_,
                     "The CPU: this one (the default), x86 with 8 or 16 lanes, Arm with LSE, dot products and halves, "
                     "or Arm without");
    arguments.list("--after", "PASS", shown_, "Print the IR after a pass, or `read`, or `all`");
    arguments.flag("--time", prints_times_, "Print each pass's time and size to standard error");
    arguments.text("-o,--output", "FILE", output_, "Write here and not to standard output");
    arguments.heading("Finding a fault");
    arguments.list("--skip", "PASS", skipped_, "Leave out an optional pass");
    arguments.flag("--verify", verifies_, "Verify the IR after each pass");
  }

  int run() override {
    if (emit_.empty()) emit_ = shown_.empty() && !prints_times_ ? "ir" : "none";
    source_.check_output(output_);
    std::string collected;
    PassLog log(shown_, output_ == "-" ? nullptr : &collected);
    ir::Module module = read(log);
    opt::Options options = target_.options_for(module);
    if (module.stage == ir::Stage::Compute) options.vector_width = opt::VectorWidth::Fitting;
    options.robust = is_robust_;
    options.verify = verifies_;
    options.skip = skipped_;
    options.observer = &log;

    check_skipped_names();
    graphics::Shader kernel = graphics::kernel_of_lone_shader({std::move(module), options});
    compile(std::move(kernel.module), kernel.options, log);
    for (const std::string& name : shown_)
      if (!log.has_run(name)) fail_invalid("--after {}: no such pass ran. These did:{}", name, log.names());
    for (const std::string& name : skipped_)
      if (log.has_run(name)) fail_invalid("--skip {}: that pass is not optional", name);
    if (output_ != "-") write_file(output_, collected);
    return kSuccess;
  }

  ir::Module read(PassLog& log) const {
    using Clock = std::chrono::steady_clock;
    const std::vector<u32> words = source_.load_words();
    const Clock::time_point start = Clock::now();
    ir::Module module = source_.read_module(words);
    log.after_pass("read", module, Clock::now() - start);
    return module;
  }

  // A pass that is skipped is never reported, so an empty shader shows which passes there are.
  void check_skipped_names() const {
    if (skipped_.empty()) return;
    PassLog log({}, nullptr);
    ir::Module empty = ir::parse("function @main() {}");
    emit_ == "ir" ? compiler::prepare_for_cpu(empty, {.observer = &log})
                  : void(compiler::compile(empty, {.observer = &log}));
    for (const std::string& name : skipped_)
      if (!log.has_run(name)) fail_invalid("--skip {}: there is no such pass. There are:{}", name, log.names());
  }

  void compile(ir::Module module, const opt::Options& options, PassLog& log) const {
    if (emit_ == "ir") {
      compiler::prepare_for_cpu(module, options);
      log.emit(ir::print(module));
      if (prints_times_) log.print_times();
      return;
    }
    const compiler::Code code = compiler::compile_for(cpu_, std::move(module), options, emit_ == "asm");
    log.emit(code.listing);
    if (!prints_times_) return;
    log.print_times();
    const compiler::Statistics& counts = code.statistics;
    fmt::print(stderr, "{} instructions, {} spills, {} reloads, {} bytes of code, {} bytes of scratch\n",
               counts.instructions, counts.spills, counts.reloads, counts.code_bytes, code.scratch_bytes);
  }

  SourceFlags source_;
  TargetFlags target_;
  std::string emit_;
  std::string cpu_ = "native";
  std::string output_ = "-";
  std::vector<std::string> shown_, skipped_;
  bool is_robust_ = false;
  bool prints_times_ = false;
  bool verifies_ = false;
};

const Registration kCompileCommand("compile", "Show a shader's IR or machine code, and each pass's time",
                                   make_command<CompileCommand>);

}  // namespace
}  // namespace weft::cli
