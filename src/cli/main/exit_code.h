// How the command's programs end.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "cli/command.h"
#include "weft/error.h"

namespace weft::cli {

/// Runs a program's work, which gives an exit code, and reports any failure.
template <class Work>
int exit_code_of(Work work) {
  const auto report = [](const char* prefix, const char* message, ExitCode code) {
    std::fflush(stdout);
    std::fprintf(stderr, "weft: %s%s\n", prefix, message);
    return code;
  };
  try {
    const int code = work();
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
    return report("cannot write the output: ", std::strerror(errno), kFailure);
  } catch (const Error& error) {
    return report("", error.what(), error.kind() == Error::Kind::Internal ? kInternal : kFailure);
  } catch (const std::bad_alloc&) {
    return report("", "out of memory", kFailure);
  } catch (const std::system_error& error) {
    return report("", error.what(), kFailure);
  } catch (const std::exception& error) {
    return report("internal error: ", error.what(), kInternal);
  }
}

}  // namespace weft::cli
