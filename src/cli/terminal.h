// What `weft render` draws in a terminal.
#pragma once

#include <chrono>
#include <string>

#include "image/host_image.h"

namespace weft::cli {

/// Whether standard output is a terminal on which the user wants colours.
bool shows_colors();

/// The image in coloured half blocks, as wide as suits the terminal.
std::string preview_of(const image::HostImage& image);

/// Counts on standard error: a bar that is redrawn in a terminal, and otherwise a line for each tenth.
class ProgressBar {
 public:
  ProgressBar(u32 total, std::string_view unit) : total_(total), unit_(unit) {}
  /// Ends the line, so that an error starts on its own.
  ~ProgressBar();

  void advance();

 private:
  u32 total_;
  std::string_view unit_;
  u32 done_ = 0;
  bool is_line_open_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace weft::cli
