// How many workgroups a shader's data asks for, when the user has not said.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "ir/abi.h"
#include "opt/options.h"

namespace weft::host {

/// The last may have some invocations to spare.
std::array<u32, 3> workgroups_covering(std::array<u32, 3> invocations, const std::array<u32, 3>& size);

/// How a message tells the user to give a count.
struct CountSyntax {
  std::string_view invocations;  ///< What comes before their number.
  std::string_view one_group;
};

/// Enough to reach the end of each array or image that the shader indexes by its global id, or the count that it
/// compares that id with. One, where it has none or strides over them. Throws where they disagree or it cannot be told.
/// `addressable` is what buffer device addresses may reach.
std::array<u32, 3> workgroups_needed(ir::Module module, const opt::Options& options, const abi::Launch& launch,
                                     std::span<const std::span<std::byte>> addressable, const CountSyntax& syntax);

}  // namespace weft::host
