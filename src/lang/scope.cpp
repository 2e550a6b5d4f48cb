#include "lang/scope.h"

#include <atomic>

#include "base/fail.h"

namespace weft::lang {
namespace {

thread_local Scope* innermost = nullptr;

u32 new_function_number() {
  static std::atomic<u32> count = 0;
  return count.fetch_add(2, std::memory_order_relaxed) + 1;  // odd, so never 0
}

}  // namespace

Scope::Scope(ir::Builder& builder, u32 width)
    : builder(builder),
      width(width),
      outer_(std::exchange(innermost, this)),
      function_(outer_ != nullptr && &outer_->builder == &builder ? outer_->function_ : new_function_number()) {}

Scope::~Scope() { innermost = outer_; }

Scope& Scope::current() {
  if (innermost == nullptr) fail_invalid("a jit value is used while this thread is building no function");
  return *innermost;
}

ir::Type Scope::type_of(jit::detail::ScalarType type) const {
  const u32 bits = type.bits != 0 ? type.bits : width;
  switch (type.kind) {
    case jit::detail::Kind::None: return ir::Type::Void;
    case jit::detail::Kind::Bool: return ir::Type::Bool;
    case jit::detail::Kind::Float: return ir::float_type(bits);
    default: return ir::int_type(bits);
  }
}

ir::Value Scope::value_of(jit::detail::Handle handle) const {
  if (handle.function == 0) fail_invalid("a jit value is used before anything is assigned to it");
  if (handle.function != function_) fail_invalid("a jit value is used outside the function that made it");
  const ir::Value value(handle.id);
  if (!builder.is_visible(value)) fail_invalid("a jit value is used outside the If or loop that made it; use a Var");
  return value;
}

}  // namespace weft::lang

std::uint32_t weft::jit::detail::now() noexcept {
  return lang::innermost != nullptr ? lang::innermost->builder.function().size() : 0;
}
