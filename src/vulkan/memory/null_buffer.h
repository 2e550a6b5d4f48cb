// What a shader reaches when it uses a buffer that its program never gave it.
#pragma once

#include <span>

#include "ir/abi.h"

namespace weft::vulkan {

/// Points each descriptor that has no memory into a region where any offset can be read and written, and harms
/// nothing. Its size stays zero, so code that checks bounds still refuses every access.
void pad_null_buffers(std::span<abi::Descriptor> descriptors);

/// Gives back the memory that writes to that region have taken.
void forget_null_buffer_writes();

}  // namespace weft::vulkan
