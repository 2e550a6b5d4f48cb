// How a call fails. An entry point may throw anything: the table in entry_points.cpp makes a VkResult of it.
#pragma once

#include <vulkan/vulkan_core.h>

#include "base/fail.h"

namespace weft::vulkan {

/// An error that Vulkan has a code for, and that programs may meet in the ordinary course of things.
struct Failure : std::runtime_error {
  Failure(VkResult code, const std::string& why) : std::runtime_error(why), result(code) {}
  VkResult result;
};

template <class... Args>
[[noreturn]] void fail(VkResult result, fmt::format_string<Args...> format, Args&&... args) {
  throw Failure(result, fmt::vformat(format, fmt::make_format_args(args...)));
}

/// Inside a `catch`: logs why `call` failed, and gives the code for it.
VkResult report_failure(std::string_view call) noexcept;

}  // namespace weft::vulkan
