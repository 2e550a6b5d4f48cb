#include "spirv/reader.h"

#include "ir/fail.h"

namespace weft::spirv {

ir::Module read(std::span<const u32>, const ReadOptions&) { fail_unsupported("the SPIR-V reader is not built yet"); }
void check_capabilities(std::span<const u32>) {}

}  // namespace weft::spirv
