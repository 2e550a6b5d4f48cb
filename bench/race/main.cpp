// Races Weft against other Vulkan drivers for CPUs: the same SPIR-V and inputs, with the outputs compared.
#include <CLI/CLI.hpp>
#include <fstream>

#include "report.h"

namespace {

namespace fs = std::filesystem;

struct Request {
  Settings settings;
  std::vector<std::string> peers{"lavapipe=/usr/share/vulkan/icd.d/lvp_icd.x86_64.json",
                                 "swiftshader=/usr/lib/chromium/vk_swiftshader_icd.json"};
  std::string manifest = WEFT_MANIFEST;
  std::vector<fs::path> folders{BENCH_DIR "/kernels", BENCH_DIR "/more", BENCH_DIR "/sampling"};
  std::vector<std::string> kernels;
  std::string chart;
};

void declare_options(CLI::App& app, Request& request) {
  Settings& settings = request.settings;
  app.add_option("kernel", request.kernels, "The kernels to run (default: all)");
  app.add_option("--peer", request.peers, "NAME=MANIFEST, in place of Debian's lavapipe and SwiftShader")
      ->allow_extra_args(false);
  app.add_option("--driver", request.manifest, "Weft's manifest (default: this build's)");
  app.add_option("--folder", request.folders, "A folder of kernels, in place of the project's")
      ->allow_extra_args(false);
  app.add_option("--rounds", settings.rounds, "Default: 3")->check(CLI::PositiveNumber);
  app.add_option("--seconds", settings.seconds, "Of dispatches in each round (default: 0.3)")
      ->check(CLI::Range(0.0, 600.0));
  app.add_option("--threads", settings.threads, "Default: every core")->check(CLI::PositiveNumber);
  app.add_flag("--robust", settings.robust, "Switch on robust buffer access");
  app.add_option("--chart", request.chart, "Write an SVG chart here");
}

Driver driver_from(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) throw std::runtime_error("--peer " + text + ": expected NAME=MANIFEST");
  return {text.substr(0, equals), fs::canonical(text.substr(equals + 1))};
}

/// Those of each folder that were asked for.
std::vector<std::vector<fs::path>> find_kernels(const Request& request) {
  std::vector<std::vector<fs::path>> found;
  std::vector<std::string> missing = request.kernels;
  for (const fs::path& folder : request.folders) {
    std::vector<fs::path>& sources = found.emplace_back();
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().stem();
      if (entry.path().extension() != ".comp") continue;
      if (request.kernels.empty() || std::ranges::count(request.kernels, name) != 0) sources.push_back(entry);
      std::erase(missing, name);
    }
    std::sort(sources.begin(), sources.end());
  }
  if (!missing.empty()) throw std::runtime_error("there is no kernel " + missing[0]);
  return found;
}

/// Returns whether Weft got every kernel right.
bool run_all(Request request) {
  std::vector<Driver>& drivers = request.settings.drivers;
  for (const std::string& peer : request.peers) drivers.push_back(driver_from(peer));
  drivers.push_back({"Weft", fs::canonical(request.manifest)});

  std::vector<Row> rows;
  for (const std::vector<fs::path>& sources : find_kernels(request)) {
    if (sources.empty()) continue;
    print_heading(sources[0].parent_path().filename(), drivers);
    for (const fs::path& source : sources)
      print_row(rows.emplace_back(Row{source.stem(), race(source, request.settings)}));
    print_summary(std::span(rows).last(sources.size()), drivers);
  }
  if (!request.chart.empty() && !(std::ofstream(request.chart) << draw_chart(rows) << std::flush))
    throw std::runtime_error("cannot write " + request.chart);
  return std::all_of(rows.begin(), rows.end(), [](const Row& row) { return row.outcomes.back().failure.empty(); });
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Races Weft against other Vulkan drivers. A gain is the best peer's time over Weft's.");
  Request request;
  declare_options(app, request);
  CLI11_PARSE(app, argc, argv);
  return run_all(request) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
