#include "graphics/kernel_cache.h"

#include <mutex>
#include <unordered_map>

namespace weft::graphics {
namespace {

struct KernelCache {
  std::mutex mutex;
  std::unordered_map<std::string_view, std::weak_ptr<const Kernel>> kernels;  // Each key's text is its kernel's own.
};

// Never destroyed: other threads may still be making pipelines when the program exits.
KernelCache& kernel_cache() {
  static auto* const cache = new KernelCache;
  return *cache;
}

struct CachedKernel {
  CachedKernel(std::string given, const std::function<Kernel()>& make) : key(std::move(given)), kernel(make()) {}
  ~CachedKernel() {
    KernelCache& cache = kernel_cache();
    const std::lock_guard lock(cache.mutex);
    if (const auto entry = cache.kernels.find(key); entry != cache.kernels.end() && entry->first.data() == key.data())
      cache.kernels.erase(entry);
  }

  const std::string key;
  const Kernel kernel;
};

}  // namespace

std::shared_ptr<const Kernel> KernelKey::find(const std::function<Kernel()>& make) const {
  if (!is_known_) return std::make_shared<Kernel>(make());
  KernelCache& cache = kernel_cache();
  {
    const std::lock_guard lock(cache.mutex);
    if (const auto entry = cache.kernels.find(bytes_); entry != cache.kernels.end())
      if (std::shared_ptr<const Kernel> kernel = entry->second.lock()) return kernel;
  }
  // Compiled outside the lock, so threads that miss together each make one.
  const auto cached = std::make_shared<CachedKernel>(bytes_, make);
  std::shared_ptr<const Kernel> kernel(cached, &cached->kernel);
  const std::lock_guard lock(cache.mutex);
  cache.kernels.erase(cached->key);
  cache.kernels.emplace(cached->key, kernel);
  return kernel;
}

}  // namespace weft::graphics
