#include "spirv/opcodes.h"

namespace weft::spirv {

void require_signature(ir::Op op, ir::Type result, std::span<const ir::Type> operands) {
  const ir::OpInfo& info = ir::info(op);
  ir::Type shared = ir::Type::Void;  // what the lower-case class letters stand for
  const auto fits = [&](char letter, ir::Type type) {
    const bool is_shared = letter == 'i' || letter == 'f' || letter == 'n' || letter == 'l' || letter == 'a';
    if (is_shared && shared == ir::Type::Void) shared = type;
    return ir::fits(letter, type) && (!is_shared || type == shared);
  };
  bool is_right = operands.size() == info.operands().size() && fits(info.result(), result);
  for (size_t i = 0; is_right && i < operands.size(); ++i) is_right = fits(info.operands()[i], operands[i]);
  if (!is_right) fail_invalid("the operand and result types do not fit {}", info.name);
}

}  // namespace weft::spirv
