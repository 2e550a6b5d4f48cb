// What the checker finds, as text and as JSON.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "base/id.h"

namespace weft::check {

enum class Kind : u8 { OutOfBounds, DataRace, Uninitialised, DivergentBarrier, UndefinedResult, Unwritten, Nan };
inline constexpr std::string_view kKindNames[] = {
    "out-of-bounds", "data race", "uninitialised", "divergent barrier", "undefined result", "unwritten", "NaN"};

/// One invocation's part in a fault.
struct Site {
  std::string action;  ///< Such as "written".
  /// In a draw there is no workgroup, and the first has the numbers that `who` gives.
  std::array<u32, 3> invocation{}, workgroup{};
  std::string file;
  u32 line = 0;  ///< 0 where the module has no lines.
  std::string text;
  std::string who;  ///< Such as "pixel (3, 4)".
};

/// A fault at one place, as it was first seen.
struct Report {
  Kind kind = Kind::OutOfBounds;
  std::string message;
  std::string variable;  ///< A path such as `tile[3].x`.
  std::optional<i64> index;
  std::vector<Site> sites;
  u64 count = 0;
  std::string shader;    ///< Names the shader among a program's, where there may be several.
  std::string place;     ///< With `shader`, the same for two reports only if they are of one place.
  std::string pipeline;  ///< The program's own name for it, if it gave one.
  std::string draw;      ///< Which one, and of which pass and frame.
};

/// Adds `report` to the list, or its count to the earlier one of its place. Returns whether it is new.
bool merge(std::vector<Report>& reports, const Report& report);

/// Several lines, of which the first starts with "weft: " and the kind.
std::string to_text(const Report& report);
/// One object, with the list under "reports".
std::string to_json(std::span<const Report> reports);

// A log is a file to which any number of processes add reports, one a line.
void append_to_log(const std::string& path, std::span<const Report> reports);
/// Merged by place.
std::vector<Report> read_log(const std::string& path);

}  // namespace weft::check
