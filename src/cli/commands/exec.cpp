// `weft exec`: runs a Vulkan or OpenGL program on Weft's driver, and on no other.
#include <glob.h>
#include <sys/resource.h>

#include <charconv>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>

#include "base/fail.h"
#include "cli/debug_flags.h"
#include "cli/supervisor.h"
#include "runtime/settings.h"
#include "runtime/usage.h"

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
  // wgpu hides a device that Khronos has not certified.
  setenv("WGPU_ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER", "1", 0);
}

bool has_match(const std::string& pattern) {
  glob_t found{};
  const bool is_found = glob(pattern.c_str(), 0, nullptr, &found) == 0;
  globfree(&found);
  return is_found;
}

/// Where Mesa would look. Since version 24.2 its drivers are all in libgallium.
bool has_zink() {
  const auto is_in_any = [](std::string_view folders, const char* name) {
    std::istringstream list{std::string(folders)};
    for (std::string folder; std::getline(list, folder, ':');)
      if (has_match(folder + name)) return true;
    return false;
  };
  return is_in_any(runtime::setting("LD_LIBRARY_PATH").value_or(""), "/libgallium-*.so") ||
         is_in_any(runtime::setting("LIBGL_DRIVERS_PATH")
                       .value_or("/usr/lib*/dri:/usr/lib/*/dri:/usr/local/lib*/dri:"
                                 "/usr/local/lib/*/dri:/run/opengl-driver/lib/dri"),
                   "/zink_dri.so");
}

/// Mesa's zink turns OpenGL into Vulkan.
void choose_zink() {
  if (!has_zink())
    fail_unsupported(
        "--gl needs Mesa's zink driver, and there is no zink_dri.so. On Debian or Ubuntu, install "
        "libgl1-mesa-dri, with libglx-mesa0 for X11 and libegl-mesa0 for EGL");
  setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink", 1);
  setenv("GALLIUM_DRIVER", "zink", 1);
  setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);     // or zink passes over a device that is a CPU
  setenv("ZINK_INLINE_UNIFORMS", "false", 0);  // or on a CPU it makes a pipeline for each set of uniforms' values
  setenv("__GLX_VENDOR_LIBRARY_NAME", "mesa", 1);
  if (const char* mesa = "/usr/share/glvnd/egl_vendor.d/50_mesa.json"; has_match(mesa))
    setenv("__EGL_VENDOR_LIBRARY_FILENAMES", mesa, 0);
}

void check_conformance_version(std::string_view text) {
  const char* at = text.begin();
  for (int part = 0; part < 4; ++part) {
    u8 number = 0;
    const auto [end, error] = std::from_chars(at, text.end(), number);
    if (error != std::errc() || (part == 3 ? end != text.end() : end == text.end() || *end != '.'))
      fail_invalid("the conformance version is `{}`, but must be four numbers, as in 1.3.0.0", text);
    at = end + (part != 3);
  }
}

std::string advice_on(runtime::Usage usage, bool has_zink_chosen) {
  if (usage == runtime::Usage::None)
    return has_zink_chosen ? "it never listed Vulkan's devices. Does it draw with Mesa's OpenGL?"
                           : "it never listed Vulkan's devices. If it draws with OpenGL, add --gl";
  if (usage == runtime::Usage::Opened) return "it made a device, and may then have chosen another renderer";
  if (runtime::setting("WEFT_CONFORMANCE_VERSION")) return "it listed the device and passed over it";
  return "it listed the device and passed over it. If it takes only certified ones, add --conformance-version 1.3.0.0";
}

/// Returns whether there are any.
bool sum_up_faults(const std::vector<check::Report>& reports) {
  if (reports.empty()) return false;
  u64 hits = 0;
  for (const check::Report& report : reports) hits += report.count;
  fmt::print(stderr, "weft: the check found {} faulty place{}, hit {} time{} in all\n", reports.size(),
             reports.size() == 1 ? "" : "s", hits, hits == 1 ? "" : "s");
  return true;
}

/// So that whatever started this process sees what it would have seen of the program.
void end_by_signal(int signal) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

class Exec : public Command {
  void declare(Arguments& arguments) override {
    arguments.list("program", "PROGRAM", program_, "The program and its arguments, after --").required();
    arguments.number("--threads", 1, runtime::kMaxThreads, threads_, "Threads (default: WEFT_THREADS, or all cores)");
    arguments.choice("--subgroup-size", {"4", "8", "16", "32", "64"}, subgroup_size_,
                     "For pipelines that require none (default: WEFT_SUBGROUP_SIZE, or 16)");
    arguments.flag("--gl", uses_gl_, "Run OpenGL and EGL on Weft too, through Mesa's zink");
    arguments.text("--conformance-version", "A.B.C.D", conformance_version_,
                   "Report this, such as 1.3.0.0, to a program that takes only certified drivers");
    debug_.declare(arguments, "WHO", "Let debugPrintfEXT print only in X[,Y[,Z]], pixel:X,Y, vertex:N or primitive:N");
    arguments.text("--pixel", "X,Y", pixel_, "Tell what each draw does to this pixel, and let only it print");
    check_.declare(arguments);
    arguments.text("--dump", "FOLDER", dump_, "Save each pipeline's SPIR-V, specialisation, IR and assembly");
    arguments.text("--frames", "FOLDER", frames_, "Save each presented frame as a PNG file");
    arguments.choice("--log", {"quiet", "failures", "pipelines", "times"}, log_, "What the driver reports");
    arguments.footer("Example: weft exec --subgroup-size 32 -- ctest");
  }

  int run() override {
    choose_driver(find_manifest());
    if (uses_gl_) choose_zink();
    pass_on("WEFT_CONFORMANCE_VERSION", conformance_version_);
    if (threads_ != 0) pass_on("WEFT_THREADS", std::to_string(threads_));
    pass_on("WEFT_SUBGROUP_SIZE", subgroup_size_);
    pass_on("WEFT_LOG", log_);
    debug_.options();
    if (!pixel_.empty()) runtime::parse_pixel("--pixel", pixel_);
    pass_on("WEFT_PIXEL", pixel_);
    pass_on("WEFT_PRINT_ONLY", debug_.print_only);
    if (debug_.timeout_seconds != 0) pass_on("WEFT_TIMEOUT", fmt::format("{}", debug_.timeout_seconds));
    pass_on_path("WEFT_DUMP", dump_);
    pass_on_path("WEFT_FRAMES", frames_);
    pass_on_path("WEFT_SUPPRESSIONS", check_.suppressions_path);
    pass_on_path("WEFT_COVERAGE", debug_.coverage_path);
    // A bad setting is named here, since the program may fall back on its own CPU code without a word.
    runtime::default_thread_count();
    runtime::default_subgroup_size();
    runtime::default_pixel();
    debug_.coverage();
    if (const auto version = runtime::setting("WEFT_CONFORMANCE_VERSION")) check_conformance_version(*version);
    return check_.is_asked() || runtime::is_check_asked() ? check_program() : run_program();
  }

  /// The driver, in the program and in any that it starts, adds to the logs.
  int check_program() {
    check_.read_files();
    const SharedLog usage(runtime::kUsageLogVariable), faults("WEFT_CHECK_LOG");
    setenv("WEFT_CHECK", "1", 1);
    const ProgramEnd end = wait_for_program(program_);
    if (sum_up_faults(check_.settle(check::read_log(faults.path())))) return kFailure;
    return end.has_started && report_idleness(usage) && end.code == kSuccess ? kFailure : end.code;
  }

  int run_program() const {
    // Beneath another `weft exec`, that one does the watching.
    if (runtime::setting("WEFT_LOG") == "quiet" || runtime::setting(runtime::kUsageLogVariable))
      return become_program(program_);
    std::optional<SharedLog> usage;
    try {
      usage.emplace(runtime::kUsageLogVariable);
    } catch (const Error&) {
      return become_program(program_);  // A read-only container is no reason not to run it.
    }
    const ProgramEnd end = wait_for_program(program_);
    if (end.has_started) report_idleness(*usage);
    usage.reset();
    if (end.signal != 0) end_by_signal(end.signal);
    return end.code;
  }

  /// Returns whether the program ran nothing on Weft.
  bool report_idleness(const SharedLog& log) const {
    const runtime::Usage usage = runtime::read_usage_log(log.path());
    if (usage == runtime::Usage::Ran) return false;
    fmt::print(stderr, "weft: {} ran no dispatch or draw on Weft: {}\n", program_[0], advice_on(usage, uses_gl_));
    return true;
  }

  static void pass_on(const char* name, const std::string& value) {
    if (!value.empty()) setenv(name, value.c_str(), 1);
  }

  /// The program may change its folder.
  static void pass_on_path(const char* name, const std::string& given) {
    const std::string path = given.empty() ? std::string(runtime::setting(name).value_or("")) : given;
    if (!path.empty()) pass_on(name, std::filesystem::absolute(path));
  }

  std::vector<std::string> program_;
  u32 threads_ = 0;
  std::string subgroup_size_;
  bool uses_gl_ = false;
  std::string conformance_version_;
  DebugFlags debug_;
  CheckFlags check_;
  std::string pixel_;
  std::string dump_;
  std::string frames_;
  std::string log_;
};

const Registration kExec("exec", "Run a Vulkan or OpenGL program on Weft's driver", make_command<Exec>);

}  // namespace
}  // namespace weft::cli
