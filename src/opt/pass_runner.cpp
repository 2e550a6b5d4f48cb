#include "opt/pass_runner.h"

#include "base/fail.h"
#include "ir/verify.h"

namespace weft::opt {

void PassRunner::verify_after(std::string_view name) const {
  try {
    verify(module_);
  } catch (const Error& error) {
    fail_internal("after the pass {}: {}", name, error.what());
  }
}

}  // namespace weft::opt
