// The driver links no window system, so that it loads on a machine that has none.
#pragma once

#include <dlfcn.h>

namespace weft::vulkan {

/// Stays loaded for good.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* file) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)), is_whole_(handle_) {}

  /// Whether it loaded, and has each symbol that was asked for.
  bool is_whole() const { return is_whole_; }

 protected:
  template <class Pointer>
  Pointer find(const char* name) {
    void* address = handle_ ? dlsym(handle_, name) : nullptr;
    if (!address) is_whole_ = false;
    return reinterpret_cast<Pointer>(address);
  }

 private:
  void* handle_;
  bool is_whole_;
};

/// In a class derived from SharedLibrary: a member `name` that points to the library's `prefix_name`.
#define WEFT_SYMBOL(prefix, name) \
  decltype(&::prefix##_##name) const name = find<decltype(&::prefix##_##name)>(#prefix "_" #name)

/// Loads it at the first call.
template <class Library>
const Library& loaded() {
  static const Library library;
  return library;
}

}  // namespace weft::vulkan
