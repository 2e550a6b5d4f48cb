// `weft exec`: runs a Vulkan program on Weft's driver, and on no other.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "check/report.h"
#include "cli/command.h"
#include "cli/shader_flags.h"
#include "ir/fail.h"
#include "runtime/settings.h"

namespace weft::cli {
namespace {

/// Beside this program in a build tree, and in its own folder once installed.
std::string find_manifest() {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const std::filesystem::path built = folder / "weft_icd.json";
  const std::filesystem::path installed = folder.parent_path() / "share/weft/weft_icd.json";
  if (exists(built)) return built;
  if (exists(installed)) return installed;
  fail_invalid("the driver's manifest is neither {} nor {}", built.string(), installed.string());
}

void choose_driver(const std::string& manifest) {
  if (manifest.find(':') != std::string::npos)
    fail_unsupported("the Vulkan loader cannot be given a path that holds a colon: {}", manifest);
  // Older loaders know only the second name.
  for (const char* name : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) setenv(name, manifest.c_str(), 1);
  for (const char* name : {"VK_ADD_DRIVER_FILES", "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"})
    unsetenv(name);
}

/// Returns only on failure, with the code that a shell would give.
int become_program(std::vector<std::string>& words) {
  constexpr int kCannotRun = 126, kNotFound = 127;
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  execvp(argv[0], argv.data());
  const int error = errno;
  fmt::print(stderr, "weft: cannot run {}: {}\n", words[0], std::strerror(error));
  return error == ENOENT ? kNotFound : kCannotRun;
}

/// Runs the program to its end, passing on requests to stop, and gives its status as a shell would.
int wait_for_program(std::vector<std::string>& words) {
  static std::atomic<pid_t> program;
  // A signal waits until there is a program to pass it to.
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  program = fork();
  if (program > 0) {
    // The terminal interrupts the program too, and what was found until then is still wanted.
    std::signal(SIGINT, SIG_IGN);
    for (const int signal : {SIGHUP, SIGTERM}) std::signal(signal, [](int passed) { kill(program, passed); });
  }
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (program < 0) fail_invalid("cannot start {}: {}", words[0], std::strerror(errno));
  if (program == 0) _exit(become_program(words));
  int status = 0;
  while (waitpid(program, &status, 0) < 0 && errno == EINTR) continue;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/// The driver, in the program and in any that it starts, adds what it finds to a log.
int check_program(std::vector<std::string>& words, bool wants_json) {
  std::string log = absolute(std::filesystem::temp_directory_path()) / "weft-check-XXXXXX";
  const int file = mkstemp(log.data());
  if (file < 0) fail_invalid("cannot make {}: {}", log, std::strerror(errno));
  close(file);
  setenv("WEFT_CHECK", "1", 1);
  setenv("WEFT_CHECK_LOG", log.c_str(), 1);
  const int status = wait_for_program(words);
  const std::vector<check::Report> reports = check::read_log(log);
  std::filesystem::remove(log);

  if (wants_json) fmt::print("{}", check::to_json(reports));
  if (reports.empty()) return status;
  u64 hits = 0;
  for (const check::Report& report : reports) hits += report.count;
  fmt::print(stderr, "weft: the check found {} faulty place{}, hit {} time{} in all\n", reports.size(),
             reports.size() == 1 ? "" : "s", hits, hits == 1 ? "" : "s");
  return kFailure;
}

class Exec : public Command {
  void declare(Arguments& arguments) override {
    arguments.list("program", "PROGRAM", program_, "The program and its arguments, after --").required();
    arguments.number("--threads", 1, runtime::kMaxThreads, threads_, "Threads (default: WEFT_THREADS, or all cores)");
    arguments.choice("--subgroup-size", {"4", "8", "16", "32", "64"}, subgroup_size_,
                     "For pipelines that require none (default: WEFT_SUBGROUP_SIZE, or 8)");
    debug_.declare(arguments);
    arguments.flag("--check", checks_, "Report races, stray accesses and undefined results, and fail if there are any");
    arguments.flag("--json", wants_json_, "Check, and print the reports as JSON at the end");
    arguments.text("--dump", "FOLDER", dump_, "Save each pipeline's SPIR-V, specialisation, IR and assembly");
    arguments.choice("--log", {"quiet", "failures", "pipelines", "times"}, log_, "What the driver reports");
    arguments.footer("Example: weft exec --subgroup-size 32 -- ctest");
  }

  int run() override {
    choose_driver(find_manifest());
    if (threads_ != 0) pass_on("WEFT_THREADS", std::to_string(threads_));
    pass_on("WEFT_SUBGROUP_SIZE", subgroup_size_);
    pass_on("WEFT_LOG", log_);
    pass_on("WEFT_PRINT_ONLY", debug_.print_only);
    if (debug_.timeout_seconds != 0) pass_on("WEFT_TIMEOUT", fmt::format("{}", debug_.timeout_seconds));
    // The program may change its folder.
    if (!dump_.empty()) pass_on("WEFT_DUMP", std::filesystem::absolute(dump_));
    // A bad setting is named here, since the program may fall back on its own CPU code without a word.
    runtime::default_thread_count();
    runtime::default_subgroup_size();
    debug_.options();
    return checks_ || wants_json_ || runtime::is_check_asked() ? check_program(program_, wants_json_)
                                                               : become_program(program_);
  }

  static void pass_on(const char* name, const std::string& value) {
    if (!value.empty()) setenv(name, value.c_str(), 1);
  }

  std::vector<std::string> program_;
  u32 threads_ = 0;
  std::string subgroup_size_;
  DebugFlags debug_;
  bool checks_ = false;
  bool wants_json_ = false;
  std::string dump_;
  std::string log_;
};

const Registration kExec("exec", "Run a Vulkan program on Weft's driver", make_command<Exec>);

}  // namespace
}  // namespace weft::cli
