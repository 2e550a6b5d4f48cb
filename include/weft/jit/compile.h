// Options for compiling, and what the templates of weft/jit.h call.
#pragma once

#include <cstring>
#include <functional>
#include <memory>

#include "weft/engine.h"
#include "weft/jit/core.h"

#pragma GCC visibility push(default)
namespace weft::jit {

struct Options {
  std::uint32_t lanes = 8;  ///< Of a Varying: 4, 8, 16, 32 or 64.
  bool fast_math = false;   ///< Assumes no NaN, infinity or signed zero, and allows reordering.
  Engine engine = Engine::Default;
};

namespace detail {

template <class T>
inline constexpr std::size_t kPointeeSize = 1;
template <class T>
requires std::is_object_v<T>
inline constexpr std::size_t kPointeeSize<T*> = sizeof(T);

/// What compiled code reads its arguments from. Slot 0 is Weft's own: the place for a result, or a range's count.
struct alignas(16) Frame {
  static constexpr std::size_t kSlots = 32;

  template <class... Args>
  explicit Frame(Args... args) {
    static_assert(sizeof...(Args) <= kSlots, "a function has at most 31 parameters");
    std::uint64_t* slot = slots;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): of a pointer, it is the pointer that is copied.
    ((*slot = 0, std::memcpy(slot++, &args, sizeof args)), ...);
  }

  std::uint64_t header[6]{};
  std::uint64_t slots[kSlots];  // those past the arguments are never read
};

/// Writes a body, given its parameters, and returns its result if it has one.
using Writer = std::function<Handle(const Handle*)>;

struct FunctionCode {
  void (*entry)(const Frame*, void* context, std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t) = nullptr;
  void* context = nullptr;
  std::shared_ptr<const void> owner;
};
FunctionCode compile_function(std::initializer_list<ScalarType> params, const Writer& writer, const Options& options);

struct RangeCode;
std::shared_ptr<const RangeCode> compile_range(std::initializer_list<ScalarType> params, const Writer& writer,
                                               std::size_t max_count, const Options& options);
void run_range(const RangeCode& code, std::size_t count, const Frame& frame);

}  // namespace detail
}  // namespace weft::jit
#pragma GCC visibility pop
