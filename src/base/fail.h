// Throws weft::Error with a formatted message.
#pragma once

#include <fmt/core.h>

#include "weft/error.h"

namespace weft {

[[noreturn]] void throw_error(Error::Kind kind, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void fail_invalid(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::Invalid, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void fail_unsupported(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::Unsupported, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void fail_limit(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::Limit, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void fail_internal(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::Internal, format, fmt::make_format_args(args...));
}

}  // namespace weft
