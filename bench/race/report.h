// The results, as Markdown tables and as a chart.
#pragma once

#include <optional>
#include <span>

#include "race.h"

struct Row {
  std::string kernel;
  std::vector<Outcome> outcomes;  ///< The peers', and then Weft's.

  /// The best peer's figure over Weft's, where there are both.
  std::optional<double> gain(double Figures::*figure) const;
};

void print_heading(const std::string& folder, std::span<const Driver> drivers);
void print_row(const Row& row);
/// The geometric means of the gains, and each driver's median memory.
void print_summary(std::span<const Row> rows, std::span<const Driver> drivers);

/// SVG: a bar for each kernel's gain in run time, on a logarithmic scale.
std::string draw_chart(std::span<const Row> rows);
