#include "cli/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "image/blit.h"
#include "runtime/settings.h"

namespace weft::cli {
namespace {

constexpr u32 kMostPreviewColumns = 96;
constexpr u32 kMostPreviewRows = 28;
constexpr u32 kBarWidth = 30;

/// In pixels, of which a character holds two.
image::Extent preview_extent(const image::Extent& extent) {
  winsize window{};
  const bool has_window = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col != 0 && window.ws_row > 4;
  const double columns = std::min<u32>(has_window ? window.ws_col : 80, kMostPreviewColumns);
  const double rows = std::min<u32>(has_window ? window.ws_row - 3 : kMostPreviewRows, kMostPreviewRows);
  const double scale = std::min({columns / extent[0], 2 * rows / extent[1], 1.0});
  return {std::max<u32>(extent[0] * scale, 1), 2 * std::max<u32>(extent[1] * scale / 2, 1), 1};
}

image::HostImage shrunk(const image::HostImage& image, const image::Extent& extent) {
  image::HostImage small({.format = image::find_format("rgba8"), .extent = extent});
  u32 level = 0;
  while (image.extent[0] >> (level + 1) >= extent[0] && image.extent[1] >> (level + 1) >= extent[1]) ++level;
  const image::HostImage levels = image.converted(*small.format, level + 1);
  image::blit({levels, level, 0, {}, levels.level_extent(level)}, {small, 0, 0, {}, extent}, abi::Filter::Linear);
  return small;
}

}  // namespace

bool shows_colors() {
  return isatty(STDOUT_FILENO) != 0 && !runtime::setting("NO_COLOR") && runtime::setting("TERM") != "dumb";
}

std::string preview_of(const image::HostImage& image) {
  const image::HostImage small = shrunk(image, preview_extent(image.extent));
  const auto color = [&](u32 x, u32 y) {
    const auto* rgb = reinterpret_cast<const u8*>(small.texel(0, 0, {x, y, 0}));
    return fmt::format("2;{};{};{}", rgb[0], rgb[1], rgb[2]);
  };
  std::string text;
  for (u32 y = 0; y < small.extent[1]; y += 2) {
    for (u32 x = 0; x < small.extent[0]; ++x) text += fmt::format("\x1b[38;{};48;{}m▀", color(x, y), color(x, y + 1));
    text += "\x1b[0m\n";
  }
  return text;
}

ProgressBar::~ProgressBar() {
  if (is_line_open_) std::fputc('\n', stderr);
}

void ProgressBar::advance() {
  ++done_;
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  if (!is_terminal && u64{done_} * 10 / total_ == u64{done_ - 1} * 10 / total_) return;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  const std::string line =
      fmt::format("[{:<{}}] {}/{} {}, {:.0f} s left", std::string(u64{done_} * kBarWidth / total_, '#'), kBarWidth,
                  done_, total_, unit_, spent.count() / done_ * (total_ - done_));
  std::fputs((is_terminal ? "\r" + line + "\x1b[K" : line + "\n").c_str(), stderr);
  is_line_open_ = is_terminal;
}

}  // namespace weft::cli
