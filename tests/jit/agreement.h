// Holds each engine to the interpreter.
#pragma once

#include <gtest/gtest.h>

#include "support/run.h"
#include "support/shader.h"
#include "support/values.h"

namespace weft::test {

using Size = std::array<u32, 3>;

/// Less than a vector, a whole number of vectors and neither, with rows that are narrower than a vector.
inline constexpr Size kSizes[] = {{64, 1, 1}, {8, 1, 1},   {1, 1, 1}, {3, 1, 1},   {13, 1, 1},
                                  {4, 4, 1},  {10, 10, 1}, {2, 3, 5}, {256, 1, 1}, {16, 2, 1}};
inline constexpr u32 kSubgroupSizes[] = {8, 4, 16, 32, 64};

constexpr u32 volume(Size size) { return size[0] * size[1] * size[2]; }
std::string name_of(Size size);

/// Fails the test, and returns false, if an engine throws or differs, or if the shader changes nothing.
bool expect_agreement(const ir::Module& module, const Dispatch& dispatch, const std::string& description);

/// Runs `body` as `uint test(uint x, uint u)` at each of kSizes, and at each subgroup size if it has subgroup ops.
/// `x` is a random word for each invocation and `u` one for each workgroup. The prelude in agreement.cpp has the rest.
void expect_agreement(std::string_view declarations, std::string_view body);
inline void expect_agreement(std::string_view body) { expect_agreement("", body); }

}  // namespace weft::test
