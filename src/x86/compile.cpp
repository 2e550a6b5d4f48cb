#include "x86/compile.h"

#include "ir/fail.h"

namespace weft::x86 {

bool is_supported() { return false; }

Code compile(ir::Module /*module*/, const opt::Options& /*options*/, bool /*wants_listing*/) {
  fail_unsupported("there is no x86-64 back end yet");
}

}  // namespace weft::x86
