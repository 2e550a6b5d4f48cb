// What the language's templates call. Nothing here is for direct use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#pragma GCC visibility push(default)
namespace weft::jit::detail {

enum class Kind : std::uint8_t { None, Bool, Signed, Unsigned, Float, Pointer };

struct ScalarType {
  Kind kind = Kind::None;
  std::uint8_t bits = 0;
  constexpr bool operator==(const ScalarType&) const = default;
};

/// Names a value or variable of one function.
struct Handle {
  std::uint32_t id = 0;
  std::uint32_t function = 0;  ///< 0 where it names nothing.
};

enum class Opcode : std::uint8_t {};
Opcode find_opcode(const char* name);

Handle integer(ScalarType type, std::uint64_t bits, bool is_negative);
Handle real(ScalarType type, double value);
Handle apply(Opcode op, ScalarType result, std::initializer_list<Handle> operands);
Handle combine_lanes(Opcode op, Opcode combiner, Handle value);
Handle ballot(Handle mask);
Handle convert(Handle value, ScalarType from, ScalarType to);
Handle reinterpret(Handle value, ScalarType to);

/// A base and a signed 32-bit offset in bytes.
struct EffectiveAddress {
  Handle base, offset;
  Handle index{};  ///< The 32-bit index that the offset was made from, where that may have wrapped.
  bool is_signed = false;
};
Handle load(ScalarType type, const EffectiveAddress& address, Handle mask);
void store(const EffectiveAddress& address, Handle mask, Handle value);

/// Grows as the function does.
std::uint32_t now() noexcept;
/// Throws if control flow has begun since `born` and not yet ended.
void check_rebinding(std::uint32_t born);

Handle declare(Handle initial);
Handle get(Handle variable);
void set(Handle variable, Handle value, bool is_varying);

void begin_if(Handle condition, bool is_varying);
/// Ends one arm, which may give a value, and begins the other.
void begin_else(Handle result);
Handle end_if(Handle result);

/// Returns the counter, if it is given a first value.
Handle begin_loop(Handle first = {});
void leave_loop_unless(Handle condition, bool is_varying);
void begin_trip();
void end_trip();
void end_loop(Handle next = {});
void break_loop();
void continue_loop();

void begin_subroutine(ScalarType result, bool is_varying);
void leave_subroutine(Handle result, ScalarType type, bool is_varying);
Handle end_subroutine();

}  // namespace weft::jit::detail
#pragma GCC visibility pop
