#include "report.h"

#include <fmt/core.h>

#include <cmath>

#include "../host.h"

namespace {

std::string as_ratio(std::optional<double> gain) { return gain ? fmt::format("{:.1f}x", *gain) : "-"; }

std::optional<double> mean_gain(std::span<const Row> rows, double Figures::*figure) {
  double sum = 0, count = 0;
  for (const Row& row : rows) {
    const std::optional<double> gain = row.gain(figure);
    sum += std::log(gain.value_or(1));
    count += gain.has_value();
  }
  return count != 0 ? std::optional(std::exp(sum / count)) : std::nullopt;
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) result += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return result;
}

std::string label(double x, double y, const char* anchor, std::string_view text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor, escaped(text));
}

}  // namespace

std::optional<double> Row::gain(double Figures::*figure) const {
  double best = INFINITY;
  for (const Outcome& peer : std::span(outcomes).first(outcomes.size() - 1))
    if (peer.failure.empty()) best = std::min(best, peer.*figure);
  if (std::isinf(best) || !outcomes.back().failure.empty()) return std::nullopt;
  return best / outcomes.back().*figure;
}

void print_heading(const std::string& folder, std::span<const Driver> drivers) {
  fmt::print("\n| {} |", folder);
  for (const char* figure : {"run", "compile"}) {
    for (const Driver& driver : drivers) fmt::print(" {} {}, ms |", driver.name, figure);
    fmt::print(" Gain |");
  }
  fmt::print("\n|---|");
  for (std::size_t i = 0; i < 2 * drivers.size() + 2; ++i) fmt::print("--:|");
  fmt::print("\n");
}

void print_row(const Row& row) {
  fmt::print("| {} |", row.kernel);
  for (const auto figure : {&Figures::run_ms, &Figures::compile_ms}) {
    for (const Outcome& outcome : row.outcomes)
      fmt::print(" {} |", outcome.failure.empty()
                              ? fmt::format("{:.{}f}", outcome.*figure, outcome.*figure < 0.1 ? 4 : 2)
                              : outcome.failure);
    fmt::print(" {} |", as_ratio(row.gain(figure)));
  }
  fmt::print("\n");
  std::fflush(stdout);
}

void print_summary(std::span<const Row> rows, std::span<const Driver> drivers) {
  fmt::print("| **Geometric mean** |");
  for (const auto figure : {&Figures::run_ms, &Figures::compile_ms})
    fmt::print("{} **{}** |", std::string(drivers.size(), '|'), as_ratio(mean_gain(rows, figure)));
  fmt::print("\n\nPeak memory less buffers, median over the kernels:");
  for (std::size_t i = 0; i < drivers.size(); ++i) {
    std::vector<double> peaks;
    for (const Row& row : rows)
      if (row.outcomes[i].failure.empty()) peaks.push_back(row.outcomes[i].memory_mib);
    if (!peaks.empty()) fmt::print(" {} {:.1f} MiB.", drivers[i].name, median(peaks));
  }
  fmt::print("\n");
}

std::string draw_chart(std::span<const Row> rows) {
  constexpr double kWidth = 720, kLeft = 110, kRight = 60, kTop = 44, kBottom = 30, kPitch = 18;
  std::vector<std::pair<double, std::string>> bars;
  for (const Row& row : rows)
    if (const auto gain = row.gain(&Figures::run_ms)) bars.emplace_back(*gain, row.kernel);
  std::sort(bars.rbegin(), bars.rend());
  // The axis runs over whole powers of two, and takes in 1x.
  const int least = bars.empty() ? 0 : std::min(0, static_cast<int>(std::floor(std::log2(bars.back().first))));
  const int most = bars.empty() ? 1 : std::max(1, static_cast<int>(std::ceil(std::log2(bars.front().first))));
  const auto x_of = [&](double gain) {
    return kLeft + (std::log2(gain) - least) / (most - least) * (kWidth - kLeft - kRight);
  };
  const double bottom = kTop + kPitch * bars.size();

  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='12'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n",
      kWidth, bottom + kBottom);
  svg += label(
      kWidth / 2, kTop / 2, "middle",
      "Weft's speed over the best peer on each kernel. Geometric mean: " + as_ratio(mean_gain(rows, &Figures::run_ms)));
  for (int power = least; power <= most; ++power) {
    const double gain = std::exp2(power);
    svg += fmt::format("<path d='M{:.1f} {}V{}' stroke='#ccc'/>\n", x_of(gain), kTop - 4, bottom);
    svg += label(x_of(gain), bottom + 16, "middle", fmt::format("{}x", gain));
  }
  double y = kTop;
  for (const auto& [gain, kernel] : bars) {
    svg += fmt::format("<path d='M{:.1f} {}H{:.1f}' stroke='{}' stroke-width='13'/>\n", x_of(1), y + 7, x_of(gain),
                       gain >= 1 ? "#2a6fb0" : "#c0392b");
    svg +=
        label(kLeft - 8, y + 11, "end", kernel) + label(x_of(std::max(gain, 1.0)) + 5, y + 11, "start", as_ratio(gain));
    y += kPitch;
  }
  return svg + "</svg>\n";
}
