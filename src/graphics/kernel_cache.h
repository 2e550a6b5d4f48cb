// Programs build many pipelines from few shaders, so pipelines share the kernels that would come out the same.
#pragma once

#include <string>

#include "graphics/kernel.h"

namespace weft::graphics {

/// Spells out all that a kernel is made from.
class KernelKey {
 public:
  /// `shader` is a Shader::identity.
  explicit KernelKey(std::string_view shader) : is_known_(!shader.empty()), bytes_(shader) { add(shader.size()); }

  template <class T>
  requires std::has_unique_object_representations_v<T> KernelKey& add(const T& part) {
    bytes_.append(reinterpret_cast<const char*>(&part), sizeof part);
    return *this;
  }

  /// A kernel that some pipeline still has under this key, or else what `make` gives.
  std::shared_ptr<const Kernel> find(const std::function<Kernel()>& make) const;

 private:
  bool is_known_;
  std::string bytes_;
};

}  // namespace weft::graphics
