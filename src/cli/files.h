// Writing whole files. Errors name the path and the cause.
#pragma once

#include "glsl/files.h"

namespace weft::cli {

using glsl::has_extension;
using glsl::read_file;
using glsl::utf8_text;

/// Replaces the file in one step, so that a failure or a signal leaves the old one whole. "-" is standard output.
void write_file(const std::string& path, std::string_view bytes);

/// Fails now if write_file() is sure to fail later.
void check_writable(const std::string& path);

/// Whether both paths lead to one ordinary file, which need not be there yet.
bool is_same_file(const std::string& a, const std::string& b);

/// Refuses to write `output` over `source`.
void check_apart(const std::string& output, const std::string& source);

/// Writes to standard error and exits with kFailure, by calls that a signal handler may make.
[[noreturn]] void fail_from_signal(std::string_view message);

}  // namespace weft::cli
