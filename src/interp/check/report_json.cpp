#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/fail.h"
#include "check/report.h"

namespace weft::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, action, invocation, workgroup, file, line, text, who)

namespace {

using Json = nlohmann::json;

Json json_of(const Report& report) {
  return {{"kind", kKindNames[static_cast<u32>(report.kind)]},
          {"message", report.message},
          {"variable", report.variable},
          {"index", report.index ? Json(*report.index) : Json()},
          {"sites", report.sites},
          {"count", report.count},
          {"shader", report.shader},
          {"place", report.place},
          {"pipeline", report.pipeline},
          {"draw", report.draw}};
}

Report report_of(const Json& json) {
  const auto* name = std::find(std::begin(kKindNames), std::end(kKindNames) - 1, json.at("kind").get<std::string>());
  return {.kind = static_cast<Kind>(name - std::begin(kKindNames)),
          .message = json.at("message"),
          .variable = json.at("variable"),
          .index = json.at("index").is_null() ? std::nullopt : std::optional(json.at("index").get<i64>()),
          .sites = json.at("sites"),
          .count = json.at("count"),
          .shader = json.at("shader"),
          .place = json.at("place"),
          .pipeline = json.at("pipeline"),
          .draw = json.at("draw")};
}

// A source line may be in any encoding.
std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string to_json(std::span<const Report> reports) {
  Json list = Json::array();
  for (const Report& report : reports) list.push_back(json_of(report));
  return dump({{"reports", list}}, 2);
}

void append_to_log(const std::string& path, std::span<const Report> reports) {
  std::string lines;
  for (const Report& report : reports) lines += dump(json_of(report), -1);
  // One write, so that the lines of two processes do not mix.
  if (!(std::ofstream(path, std::ios::app) << lines << std::flush)) fail_invalid("cannot write to {}", path);
}

std::vector<Report> read_log(const std::string& path) {
  std::vector<Report> reports;
  std::ifstream file(path);
  // A process that was killed may have left half a line.
  for (std::string line; std::getline(file, line);)
    if (const Json json = Json::parse(line, nullptr, false); json.is_object()) merge(reports, report_of(json));
  return reports;
}

}  // namespace weft::check
