// Telling a buffer's bytes from a file that only lacks a known extension.
#pragma once

#include <string_view>

namespace weft::host {

/// Whether the name says that the file is a buffer's bytes.
bool is_raw_file(std::string_view path);

/// Refuses a file whose bytes are surely not meant as they stand. Any file may be meant as integers, to hash or search
/// it, unless it is text that holds numbers; but no text, archive or picture is meant as floats.
void check_raw_bytes(std::string_view bytes, std::string_view path, bool wants_floats);

}  // namespace weft::host
