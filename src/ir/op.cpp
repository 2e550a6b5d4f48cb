#include "ir/op.h"

namespace weft::ir {

std::optional<Op> find_op(std::string_view name) {
  for (u32 i = 0; i < kOpCount; ++i)
    if (kOps[i].name == name) return static_cast<Op>(i);
  return std::nullopt;
}

bool fits(char letter, Type type) {
  switch (letter) {
    case 'i':
    case 'I': return is_int(type);
    case 'f':
    case 'F': return is_float(type);
    case 'n':
    case 'N': return is_int(type) || is_float(type);
    case 'l': return is_int(type) || type == Type::Bool;
    case 'b': return type == Type::Bool;
    case 'w': return type == Type::I32;
    case 'q': return type == Type::I64;
    case 's': return type == Type::F32;
    case 'r': return type == Type::Ref;
    case 'v':
    case 'm': return type == Type::Void;
    default: return type != Type::Void;
  }
}

}  // namespace weft::ir
