#include "check/suppressions.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <sstream>

#include "base/fail.h"
#include "base/output_file.h"
#include "check/names.h"

namespace weft::check {
namespace {

std::string whole_file(const std::string& path) {
  if (std::error_code other; std::filesystem::is_directory(path, other))
    fail_invalid("cannot read the suppressions in {}: it is a folder", path);
  std::ifstream file(path, std::ios::binary);
  if (!file) fail_invalid("cannot read the suppressions in {}: {}", path, std::strerror(errno));
  std::string text(std::istreambuf_iterator<char>(file), {});
  if (text.find('\0') != std::string::npos) fail_invalid("{} is not text in UTF-8. Was it saved as UTF-16?", path);
  return text;
}

std::optional<Kind> kind_named(std::string_view name) {
  const auto plain = [](char c) { return c == '-' || c == '_' ? ' ' : std::tolower(static_cast<unsigned char>(c)); };
  for (u32 i = 0; i < std::size(kKindNames); ++i)
    if (std::ranges::equal(name, kKindNames[i], {}, plain, plain)) return static_cast<Kind>(i);
  return std::nullopt;
}

/// All that a report can be called by, the most exact first. A path may lose any of its leading folders.
std::vector<std::string> places_of(const Report& report) {
  std::vector<std::string> places, files;
  for (const Site& site : report.sites) {
    if (site.line == 0 || site.file.empty()) continue;
    for (size_t start = site.file.size(); start-- > 0;) {
      if (start != 0 && site.file[start - 1] != '/' && site.file[start - 1] != '\\') continue;
      places.push_back(fmt::format("{}:{}", files.emplace_back(site.file.substr(start)), site.line));
    }
  }
  if (!report.pipeline.empty()) places.push_back("pipeline " + report.pipeline);
  if (!report.shader.empty()) places.push_back(report.shader);
  places.insert(places.end(), files.begin(), files.end());
  places.push_back(report.sites.empty() ? report.place : "no line");
  return places;
}

}  // namespace

Suppressions Suppressions::read(std::string path) {
  if (const char* set = std::getenv("WEFT_SUPPRESSIONS"); path.empty() && set != nullptr) path = set;
  Suppressions all;
  if (path.empty()) return all;
  std::istringstream lines(whole_file(path));
  u32 number = 1;
  for (std::string whole; std::getline(lines, whole); ++number) {
    if (constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf"; whole.starts_with(kByteOrderMark))
      whole.erase(0, kByteOrderMark.size());
    const std::string_view line = trimmed(std::string_view(whole).substr(0, whole.find(" # ")));
    if (line.empty() || line.starts_with('#')) continue;
    const size_t colon = std::min(line.find(':'), line.size());
    const std::string_view name = trimmed(line.substr(0, colon));
    const Rule rule{kind_named(name), std::string(trimmed(line.substr(std::min(colon + 1, line.size()))))};
    if ((!rule.kind && name != "*") || rule.place.empty())
      fail_invalid("{}:{}: `{}` must be KIND: PLACE, where KIND is * or one of: {}", path, number, line,
                   fmt::join(kKindNames, ", "));
    all.rules_.push_back(rule);
  }
  return all;
}

bool Suppressions::covers(const Report& report) const {
  if (rules_.empty()) return false;
  for (const std::string& place : places_of(report))
    for (const Rule& rule : rules_)
      if (rule.kind.value_or(report.kind) == report.kind &&
          (rule.place == place || fnmatch(rule.place.c_str(), place.c_str(), FNM_NOESCAPE) == 0))
        return true;
  return false;
}

std::vector<Report> Suppressions::filter(std::vector<Report> reports) const {
  std::erase_if(reports, [&](const Report& report) { return covers(report); });
  return reports;
}

std::string to_suppressions(std::span<const Report> reports) {
  const auto on_one_line = [](std::string text) {
    std::ranges::replace_if(
        text, [](char c) { return c == '\n' || c == '\r' || c == '#'; }, '?');
    return text;
  };
  std::string text;
  std::set<std::string> rules;
  for (const Report& report : reports) {
    const std::string rule =
        on_one_line(fmt::format("{}: {}", kKindNames[static_cast<u32>(report.kind)], places_of(report)[0]));
    if (rules.insert(rule).second) text += fmt::format("# {}\n{}\n", on_one_line(report.message), rule);
  }
  return text;
}

void add_suppressions(const std::string& path, std::vector<Report> reports) {
  const OutputFile output(path);
  std::string text;
  if (std::error_code missing; output.is_replaced() && std::filesystem::exists(path, missing)) {
    reports = Suppressions::read(path).filter(std::move(reports));
    text = whole_file(path);
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
  }
  output.write(text + to_suppressions(reports));
}

}  // namespace weft::check
