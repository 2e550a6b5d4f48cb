// Compiled shaders, and calls of them. docs/library.md describes both.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "weft/data.h"
#include "weft/error.h"

#pragma GCC visibility push(default)
namespace weft {

namespace api {
struct Access;
}

struct Extent {
  std::uint32_t x = 1, y = 1, z = 1;
  bool operator==(const Extent&) const = default;
};

/// A compiled compute shader. It never changes, so any number of threads may call it at once. Copies share the code.
class Kernel {
 public:
  Extent workgroup_size() const;

 private:
  friend class Shader;
  friend class Call;
  friend struct api::Access;
  struct State;
  explicit Kernel(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// Texels lie with no gaps: layer after layer, and within a layer level after level.
struct ImageShape {
  std::string format;  ///< A GLSL qualifier such as "rgba8", or Vulkan's name in lower case.
  Extent extent;
  std::uint32_t layers = 1;  ///< Six for each cube.
  std::uint32_t levels = 1;
};

struct Sampler {
  enum class Filter { Nearest, Linear };
  enum class Wrap { Repeat, MirroredRepeat, ClampToEdge, ClampToBorder };
  Filter filter = Filter::Linear;
  Wrap wrap = Wrap::ClampToEdge;
};

/// The arguments of a kernel. It may be dispatched many times, by one thread at a time. Bound memory is not
/// copied, and must outlive the dispatch.
///
/// A name is that of a variable, a block or a block's member; or "BINDING" or "SET:BINDING"; with "[INDEX]"
/// after it for an array of descriptors.
class Call {
 public:
  explicit Call(const Kernel& kernel);
  Call(Call&&) noexcept;
  Call& operator=(Call&&) noexcept;
  ~Call();

  /// A storage or uniform buffer.
  Call& bind(std::string_view name, Memory memory);
  Call& bind(std::string_view name, Memory texels, const ImageShape& shape, Sampler sampler = {});
  Call& bind_sampler(std::string_view name, Sampler sampler);

  /// One push constant that is a scalar.
  Call& push(std::string_view name, Number value);
  /// One that is a vector, matrix, array or structure, laid out as the shader has it.
  template <class T>
  requires std::is_class_v<T> && std::is_trivially_copyable_v<T> Call& push(std::string_view name, const T& value) {
    return push_bytes(name, std::as_bytes(std::span(&value, 1)));
  }
  /// All of them.
  template <class T>
  requires std::is_class_v<T> && std::is_trivially_copyable_v<T> Call& push(const T& block) { return push({}, block); }

  /// Takes each line of debugPrintfEXT, when a dispatch ends. Otherwise they go to standard output.
  Call& on_print(std::function<void(std::string_view)> sink);

  /// Runs this many workgroups on all cores, and returns when they have ended.
  void dispatch(std::uint32_t x = 1, std::uint32_t y = 1, std::uint32_t z = 1);
  /// Runs enough workgroups for this many invocations.
  void cover(std::uint32_t x, std::uint32_t y = 1, std::uint32_t z = 1);

 private:
  struct State;
  Call& push_bytes(std::string_view name, std::span<const std::byte> bytes);

  std::unique_ptr<State> state_;
};

}  // namespace weft
#pragma GCC visibility pop
