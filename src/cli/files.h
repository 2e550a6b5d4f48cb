// Reading and writing whole files. Errors name the path and the cause.
#pragma once

#include <string>
#include <string_view>

#include "ir/id.h"

namespace weft::cli {

/// Refuses a file of more than `most_bytes`.
std::string read_file(const std::string& path, u64 most_bytes);

/// Replaces the file in one step, so that a failure leaves the old one whole. "-" is standard output.
void write_file(const std::string& path, std::string_view bytes);

/// Fails now if write_file() is sure to fail later.
void check_writable(const std::string& path);

/// `extension` is in lower case, with its dot. The path's letter case does not matter.
bool has_extension(std::string_view path, std::string_view extension);

}  // namespace weft::cli
