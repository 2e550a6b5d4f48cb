#include "host/data/raw_bytes.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "base/fail.h"
#include "glsl/files.h"

namespace weft::host {
namespace {

constexpr std::pair<std::string_view, std::string_view> kSignatures[] = {
    {"\x89PNG", "a PNG picture"},        {"\xff\xd8\xff\xe0", "a JPEG picture"}, {"\xff\xd8\xff\xe1", "a JPEG picture"},
    {"PK\x03\x04", "a ZIP archive"},     {"\x1f\x8b\x08", "compressed by gzip"}, {"PAR1", "a Parquet table"},
    {"\x89HDF", "an HDF5 file"},         {"MATLAB 5.0", "a MATLAB file"},        {"RIFF", "a sound or a picture"},
    {"\x80\x04\x95", "a Python pickle"}, {"\x80\x05\x95", "a Python pickle"},    {"\xd0\xcf\x11\xe0", "a workbook"},
};

/// The start of a text, as ASCII, or nothing if the bytes are not text.
std::string start_as_text(std::string_view bytes) {
  std::string start(bytes.substr(0, 1024));
  const bool is_wide = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff");
  const size_t size = start.size();
  if (is_wide) std::erase(start, '\0');
  if (is_wide && 3 * start.size() > 2 * size) return "";
  start.erase(0, is_wide ? 2 : start.starts_with("\xef\xbb\xbf") ? 3 : 0);
  const size_t beyond_ascii = std::erase_if(start, [](unsigned char letter) { return letter >= 0x80; });
  const auto is_text = [](unsigned char letter) { return std::isprint(letter) != 0 || std::isspace(letter) != 0; };
  // A few floats can be all letters by chance, but hardly with a separator among them.
  const bool has_separator = start.find_first_of(",; \t\r\n") != std::string::npos;
  return 10 * beyond_ascii <= size && has_separator && std::all_of(start.begin(), start.end(), is_text) ? start : "";
}

}  // namespace

bool is_raw_file(std::string_view path) {
  return glsl::has_extension(path, ".bin") || glsl::has_extension(path, ".raw");
}

void check_raw_bytes(std::string_view bytes, std::string_view path, bool wants_floats) {
  if (is_raw_file(path)) return;
  const std::string text = start_as_text(bytes);
  const auto count = [&](int (*is_counted)(int)) { return std::count_if(text.begin(), text.end(), is_counted); };
  const bool holds_numbers = count(isdigit) > count(isalpha) || glsl::has_extension(path, ".json");
  if (holds_numbers || (wants_floats && !text.empty()))
    fail_invalid("{} looks like {}: save the numbers alone as *.txt, or name it *.bin to take its bytes", path,
                 holds_numbers ? "numbers in text" : "text");
  for (const auto& [signature, kind] : kSignatures)
    if (wants_floats && bytes.starts_with(signature))
      fail_invalid("{} is {}: save its numbers as .npy or .csv, or name it *.bin to take its bytes", path, kind);
}

}  // namespace weft::host
