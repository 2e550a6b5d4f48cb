// Measures one kernel on each driver.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

struct Driver {
  std::string name, manifest;
};

struct Settings {
  std::vector<Driver> drivers;  ///< The peers, and then Weft. The first that runs a kernel gives the right output.
  int rounds = 3;
  double seconds = 0.3;  ///< Of dispatches, for each driver, kernel and round.
  int threads = 0;       ///< 0 for every core.
  bool robust = false;
};

struct Figures {
  double run_ms = 0, compile_ms = 0;
  double memory_mib = 0;  ///< The process's peak, less the kernel's buffers.
};

struct Outcome : Figures {
  std::string failure;  ///< If there is one, there are no figures.
};

/// Each driver's best run time, and its median compile time and memory. Every measurement has a process to itself,
/// and the drivers take turns, so that noise hits all alike.
std::vector<Outcome> race(const std::filesystem::path& source, const Settings& settings);
