#include "check/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace weft::check {

bool merge(std::vector<Report>& reports, const Report& report) {
  const auto earlier = std::find_if(reports.begin(), reports.end(), [&](const Report& other) {
    return other.place == report.place && other.shader == report.shader;
  });
  if (earlier == reports.end()) {
    reports.push_back(report);
    return true;
  }
  earlier->count += report.count;
  return false;
}

std::string to_text(const Report& report) {
  std::string text = fmt::format("weft: {}: {} ({} time{})\n", kKindNames[static_cast<u32>(report.kind)],
                                 report.message, report.count, report.count == 1 ? "" : "s");
  if (!report.draw.empty()) text += fmt::format("  in {}\n", report.draw);
  if (!report.shader.empty())
    text += fmt::format("  in {}{}\n", report.shader,
                        report.pipeline.empty() ? "" : fmt::format(" of pipeline \"{}\"", report.pipeline));
  for (const Site& site : report.sites) {
    const std::string where = site.line == 0 ? "" : fmt::format("{}:{}: ", site.file, site.line);
    text += fmt::format("  {}{} by {}\n", where, site.action, site.who);
    if (!site.text.empty()) text += fmt::format("    {}\n", site.text);
  }
  return text;
}

}  // namespace weft::check
