// One dispatch on arrays that Python owns. Nothing here touches the interpreter, so all of it runs without the lock.
#pragma once

#include <deque>
#include <optional>

#include "host/data/buffers.h"
#include "host/images/texture.h"
#include "runtime/kernel.h"
#include "weft/shader.h"

namespace weft::python {

/// In C order and the host's byte order.
struct Array {
  std::string header;  ///< The literal of a .npy file's header.
  std::span<std::byte> memory;
  bool is_writable = false;
};

class Run {
 public:
  Run(Shader shader, Kernel kernel);

  /// Whether `name` is an image or a sampler.
  bool takes_texture(std::string_view name) const;
  /// A buffer, a push constant or a part of one. The memory must last until dispatch() has returned.
  void set_array(const std::string& name, const Array& array);
  /// The same from any source of `weft run`.
  void set_source(const std::string& name, const std::string& source);
  /// `text` is as for `weft run --image`, and `contents` may stand for its file. Returns whether the shader may write
  /// it.
  bool set_texture(const std::string& name, const std::string& text, std::string contents);

  /// With neither count, the data decides. Arrays that were converted get their results back.
  runtime::Reports dispatch(std::optional<std::array<u32, 3>> groups, std::optional<std::array<u32, 3>> invocations);
  /// The texture that was set `number`th, as a .npy file.
  std::string texture_file(size_t number) const { return textures_.at(number).encode_like_source(); }

  std::vector<std::string> prints;
  std::vector<std::string> copied;  ///< The names of the arrays that were not used in place.

 private:
  struct Copy {
    host::View view;
    host::NpyArray layout;
    Array array;
    std::string before;
  };

  void set(const std::string& name, const std::function<void(const host::View&)>& fill);
  std::string_view bytes_of(const host::View& view) const;
  void store_copies();

  Shader shader_;
  Kernel kernel_;
  binding::Descriptors descriptors_;
  host::Buffers buffers_;
  std::deque<host::Texture> textures_, samplers_;
  std::vector<Copy> copies_;
};

/// The one that every dispatch shares.
runtime::Pool& shared_pool();

}  // namespace weft::python
