// `weft exec`: runs a Vulkan program on Weft's driver, and on no other.
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "cli/command.h"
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

class Exec : public Command {
  void declare(Arguments& arguments) override {
    arguments.list("program", "PROGRAM", program_, "The program and its arguments, after --").required();
    arguments.number("--threads", 1, runtime::kMaxThreads, threads_, "Threads (default: WEFT_THREADS, or all cores)");
    arguments.choice("--subgroup-size", {"4", "8", "16", "32", "64"}, subgroup_size_,
                     "For pipelines that require none (default: WEFT_SUBGROUP_SIZE, or 8)");
    arguments.text("--dump", "FOLDER", dump_, "Save each pipeline's SPIR-V, specialisation, IR and assembly");
    arguments.choice("--log", {"quiet", "failures", "pipelines", "times"}, log_, "What the driver reports");
    arguments.footer("Example: weft exec --subgroup-size 32 -- ctest");
  }

  int run() override {
    choose_driver(find_manifest());
    if (threads_ != 0) pass_on("WEFT_THREADS", std::to_string(threads_));
    pass_on("WEFT_SUBGROUP_SIZE", subgroup_size_);
    pass_on("WEFT_LOG", log_);
    // The program may change its folder.
    if (!dump_.empty()) pass_on("WEFT_DUMP", std::filesystem::absolute(dump_));
    // A bad setting is named here, since the program may fall back on its own CPU code without a word.
    runtime::default_thread_count();
    runtime::default_subgroup_size();
    return become_program(program_);
  }

  static void pass_on(const char* name, const std::string& value) {
    if (!value.empty()) setenv(name, value.c_str(), 1);
  }

  std::vector<std::string> program_;
  u32 threads_ = 0;
  std::string subgroup_size_;
  std::string dump_;
  std::string log_;
};

const Registration kExec("exec", "Run a Vulkan program on Weft's driver", make_command<Exec>);

}  // namespace
}  // namespace weft::cli
