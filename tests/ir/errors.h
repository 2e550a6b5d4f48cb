#pragma once

#include <gtest/gtest.h>

#include "weft/error.h"

namespace weft::ir {

/// The message of the error that `action` must throw.
std::string error_from(Error::Kind kind, auto action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  return "(no error)";
}

}  // namespace weft::ir

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
