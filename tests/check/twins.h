// A faulty shader and its corrected twin are one source, in which `<<<faulty|||corrected>>>` marks where they differ.
#pragma once

#include <gmock/gmock.h>

#include "check/report.h"
#include "support/run.h"

namespace weft::test {

/// Checks two workgroups of 16 in subgroups of 8. `source` follows declarations of `uint data[32]`, which holds 0 to
/// 31, and of `uint spare[32]`, which holds zeros; `me`, `group` and `id` say who is running.
std::vector<check::Report> check_source(std::string_view source, Dispatch dispatch = {});

/// The faulty twin must give just one report, whose text holds `expected`, and the corrected one none.
check::Report expect_fault(check::Kind kind, std::string_view expected, std::string_view twins,
                           const Dispatch& dispatch = {});
void expect_clean(std::string_view source);

}  // namespace weft::test
