#include "builtins/image.h"

#include "ir/fail.h"

namespace weft::builtins {

ImageResults expand_image_op(ir::Builder&, const ir::Inst& inst, ir::Args) {
  fail_unsupported("{} is not supported", name_of(inst.op));
}

ir::Value expand_image_atomic(ir::Builder&, const ir::Inst&, ir::Args, const ir::Inst&, ir::Value, ir::Value) {
  fail_unsupported("image atomics are not supported");
}

}  // namespace weft::builtins
