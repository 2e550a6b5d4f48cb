#include "lower/debug.h"

#include "ir/abi.h"

namespace weft::lower {

ir::Value DebugAccess::base() {
  const ir::Value launch = b_.emit(ir::Op::LaunchBase, ir::Type::I64);
  return b_.emit(ir::Op::LoadAt, ir::Type::I64, {launch, b_.word(offsetof(abi::Launch, debug)), b_.boolean(true)},
                 to_imm(ir::Access{.space = ir::Space::Constant, .bytes = 8}), ir::kInvariant);
}

ir::Value DebugAccess::load(ir::Value offset) {
  return b_.emit(ir::Op::LoadAt, ir::Type::I32, {base(), offset, b_.boolean(true)},
                 to_imm(ir::Access{.is_coherent = 1}), ir::kVolatile);
}

void DebugAccess::store(ir::Value offset, ir::Value value) {
  b_.emit(ir::Op::StoreAt, ir::Type::Void, {base(), offset, b_.boolean(true), value},
          to_imm(ir::Access{.bytes = static_cast<u8>(byte_size(b_.type(value)))}));
}

ir::Value DebugAccess::atomic(ir::AtomicKind kind, ir::Value offset, ir::Value value) {
  return b_.emit(ir::Op::AtomicAt, ir::Type::I32, {base(), offset, b_.boolean(true), value, b_.undef(ir::Type::I32)},
                 to_imm(ir::Access{.atomic = kind}));
}

}  // namespace weft::lower
