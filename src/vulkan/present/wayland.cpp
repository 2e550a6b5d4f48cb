// Wayland surfaces, through wl_shm.
//
// The protocol's usual C functions are inline ones that name libwayland's symbols, so requests are marshalled here by
// their opcodes. Each swapchain has an event queue of its own, and never runs the program's listeners.
#include <poll.h>
#include <wayland-client.h>

#include <algorithm>
#include <climits>
#include <string_view>

#include "vulkan/entry_points.h"
#include "vulkan/present/shared_library.h"
#include "vulkan/present/surface.h"

namespace weft::vulkan {
namespace {

struct Wayland : SharedLibrary {
  Wayland() : SharedLibrary("libwayland-client.so.0") {}
  WEFT_SYMBOL(wl, buffer_interface);
  WEFT_SYMBOL(wl, callback_interface);
  WEFT_SYMBOL(wl, registry_interface);
  WEFT_SYMBOL(wl, shm_interface);
  WEFT_SYMBOL(wl, shm_pool_interface);
  WEFT_SYMBOL(wl, display_cancel_read);
  WEFT_SYMBOL(wl, display_create_queue);
  WEFT_SYMBOL(wl, display_dispatch_queue_pending);
  WEFT_SYMBOL(wl, display_flush);
  WEFT_SYMBOL(wl, display_get_error);
  WEFT_SYMBOL(wl, display_get_fd);
  WEFT_SYMBOL(wl, display_prepare_read_queue);
  WEFT_SYMBOL(wl, display_read_events);
  WEFT_SYMBOL(wl, display_roundtrip_queue);
  WEFT_SYMBOL(wl, event_queue_destroy);
  WEFT_SYMBOL(wl, proxy_add_listener);
  WEFT_SYMBOL(wl, proxy_create_wrapper);
  WEFT_SYMBOL(wl, proxy_destroy);
  WEFT_SYMBOL(wl, proxy_get_version);
  WEFT_SYMBOL(wl, proxy_marshal_flags);
  WEFT_SYMBOL(wl, proxy_set_queue);
  WEFT_SYMBOL(wl, proxy_wrapper_destroy);
};

const Wayland& wl() { return loaded<Wayland>(); }

/// A protocol object, and what ends it.
class Proxy {
 public:
  using Release = void (*)(wl_proxy*);

  Proxy() = default;
  Proxy(wl_proxy* proxy, Release release) : proxy_(proxy, release) {
    if (!proxy) fail(VK_ERROR_SURFACE_LOST_KHR, "the Wayland compositor has gone");
  }

  /// Stands for one of the program's objects. What is made through it reports to `queue`.
  static Proxy wrapping(void* object, wl_event_queue* queue) {
    Proxy wrapper(static_cast<wl_proxy*>(wl().proxy_create_wrapper(object)),
                  [](wl_proxy* proxy) { wl().proxy_wrapper_destroy(proxy); });
    wl().proxy_set_queue(wrapper.get(), queue);
    return wrapper;
  }

  /// A Release for objects that the compositor must be told of.
  template <u32 opcode>
  static void destroy_by(wl_proxy* proxy) {
    wl().proxy_marshal_flags(proxy, opcode, nullptr, 1, WL_MARSHAL_FLAG_DESTROY);
  }

  wl_proxy* get() const { return proxy_.get(); }

  /// Gives the new object, if the request makes one. Among the arguments, nullptr stands for it.
  template <class... Args>
  wl_proxy* request(u32 opcode, const wl_interface* made, Args... args) const {
    return wl().proxy_marshal_flags(get(), opcode, made, wl().proxy_get_version(get()), 0, args...);
  }

  template <class Listener>
  void listen(const Listener& listener, void* data) const {
    wl().proxy_add_listener(get(), reinterpret_cast<void (**)()>(const_cast<Listener*>(&listener)), data);
  }

 private:
  std::unique_ptr<wl_proxy, Release> proxy_{nullptr, nullptr};
};

class WaylandPresenter final : public Presenter {
 public:
  WaylandPresenter(wl_display* display, wl_surface* surface, const VkSwapchainCreateInfoKHR& info,
                   std::span<const SharedPixels> images)
      : display_(display),
        is_paced_(info.presentMode == VK_PRESENT_MODE_FIFO_KHR || info.presentMode == VK_PRESENT_MODE_FIFO_RELAXED_KHR),
        queue_(wl().display_create_queue(display), wl().event_queue_destroy),
        surface_(Proxy::wrapping(surface, queue_.get())),
        buffers_(images.size()) {
    static constexpr wl_buffer_listener kOnRelease{
        [](void* buffer, wl_buffer*) { static_cast<SharedBuffer*>(buffer)->is_held = false; }};
    const u32 format =
        info.compositeAlpha == VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR ? WL_SHM_FORMAT_XRGB8888 : WL_SHM_FORMAT_ARGB8888;
    const Proxy shm = bind_shm();
    for (size_t i = 0; i < images.size(); ++i) {
      const SharedMemory& memory = *images[i].memory;
      const Proxy pool(shm.request(WL_SHM_CREATE_POOL, wl().shm_pool_interface, nullptr, memory.file(),
                                   static_cast<i32>(memory.size())),
                       Proxy::destroy_by<WL_SHM_POOL_DESTROY>);
      buffers_[i].proxy = {pool.request(WL_SHM_POOL_CREATE_BUFFER, wl().buffer_interface, nullptr, 0,
                                        info.imageExtent.width, info.imageExtent.height, images[i].row_pitch, format),
                           Proxy::destroy_by<WL_BUFFER_DESTROY>};
      buffers_[i].proxy.listen(kOnRelease, &buffers_[i]);
    }
  }

  VkResult show(u32 image) override {
    static constexpr wl_callback_listener kOnFrame{
        [](void* self, wl_callback*, u32) { static_cast<WaylandPresenter*>(self)->next_frame_ = {}; }};
    // A compositor asks a hidden window for no frames.
    constexpr std::chrono::milliseconds kLongestRefresh(100);
    dispatch_until([&] { return !next_frame_.get(); }, std::chrono::steady_clock::now() + kLongestRefresh);
    if (is_paced_ && !next_frame_.get()) {
      next_frame_ = {surface_.request(WL_SURFACE_FRAME, wl().callback_interface, nullptr), wl().proxy_destroy};
      next_frame_.listen(kOnFrame, this);
    }
    buffers_[image].is_held = true;
    surface_.request(WL_SURFACE_ATTACH, nullptr, buffers_[image].proxy.get(), 0, 0);
    surface_.request(WL_SURFACE_DAMAGE, nullptr, 0, 0, INT32_MAX, INT32_MAX);
    surface_.request(WL_SURFACE_COMMIT, nullptr);
    wl().display_flush(display_);
    return VK_SUCCESS;
  }

  std::optional<u32> reclaim(std::span<const u32> images, Deadline deadline) override {
    const auto first_free = [&] {
      return std::find_if(images.begin(), images.end(), [&](u32 image) { return !buffers_[image].is_held; });
    };
    if (!dispatch_until([&] { return first_free() != images.end(); }, deadline)) return {};
    return *first_free();
  }

 private:
  struct SharedBuffer {
    Proxy proxy;
    bool is_held = false;  ///< By the compositor.
  };

  Proxy bind_shm() const {
    static constexpr wl_registry_listener kFindShm{[](void* found, wl_registry*, u32 name, const char* interface, u32) {
                                                     if (std::string_view(interface) == "wl_shm")
                                                       *static_cast<std::optional<u32>*>(found) = name;
                                                   },
                                                   [](void*, wl_registry*, u32) {}};
    const Proxy registry(
        Proxy::wrapping(display_, queue_.get()).request(WL_DISPLAY_GET_REGISTRY, wl().registry_interface, nullptr),
        wl().proxy_destroy);
    std::optional<u32> name;
    registry.listen(kFindShm, &name);
    if (wl().display_roundtrip_queue(display_, queue_.get()) < 0 || !name)
      fail(VK_ERROR_SURFACE_LOST_KHR, "the Wayland compositor has gone, or has no wl_shm");
    return {wl().proxy_marshal_flags(registry.get(), WL_REGISTRY_BIND, wl().shm_interface, 1, 0, *name, "wl_shm", 1,
                                     nullptr),
            wl().proxy_destroy};
  }

  /// Takes in what has arrived, and then waits for more until the condition holds. Returns false at the deadline.
  template <class Condition>
  bool dispatch_until(const Condition& holds, Deadline deadline) {
    for (std::chrono::milliseconds wait(0);;) {
      dispatch(static_cast<int>(std::min<i64>(wait.count(), INT_MAX)));
      if (holds()) return true;
      wait = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
      if (wait.count() <= 0) return false;
    }
  }

  /// By libwayland's protocol for a socket that several threads read.
  void dispatch(int timeout_ms) {
    if (wl().display_prepare_read_queue(display_, queue_.get()) == 0) {
      const bool is_backed_up = wl().display_flush(display_) < 0;
      pollfd socket{wl().display_get_fd(display_), static_cast<short>(POLLIN | (is_backed_up ? POLLOUT : 0))};
      if (poll(&socket, 1, timeout_ms) > 0) {
        wl().display_read_events(display_);
      } else {
        wl().display_cancel_read(display_);
      }
    }
    if (wl().display_dispatch_queue_pending(display_, queue_.get()) < 0)
      fail(VK_ERROR_SURFACE_LOST_KHR, "the Wayland compositor has gone");
  }

  wl_display* const display_;
  const bool is_paced_;
  const std::unique_ptr<wl_event_queue, void (*)(wl_event_queue*)> queue_;
  const Proxy surface_;
  std::vector<SharedBuffer> buffers_;
  Proxy next_frame_;  ///< Until the compositor wants another.
};

class WaylandWindow final : public NativeWindow {
 public:
  WaylandWindow(wl_display* display, wl_surface* surface) : display_(display), surface_(surface) {}

  std::optional<VkExtent2D> extent() const override {
    if (wl().display_get_error(display_) != 0) fail(VK_ERROR_SURFACE_LOST_KHR, "the Wayland compositor has gone");
    return {};
  }

  /// Those that every compositor takes.
  std::vector<VkFormat> formats() const override { return {VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_B8G8R8A8_UNORM}; }

  VkCompositeAlphaFlagsKHR alpha_modes() const override {
    return VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR;
  }

  std::unique_ptr<Presenter> open(const VkSwapchainCreateInfoKHR& info,
                                  std::span<const SharedPixels> images) const override {
    return std::make_unique<WaylandPresenter>(display_, surface_, info, images);
  }

 private:
  wl_display* display_;
  wl_surface* surface_;
};

}  // namespace

bool has_wayland() { return wl().is_whole(); }

VkResult CreateWaylandSurfaceKHR(VkInstance instance, const VkWaylandSurfaceCreateInfoKHR* info,
                                 const VkAllocationCallbacks* callbacks, VkSurfaceKHR* out) {
  return create_surface(instance, callbacks, out,
                        has_wayland() ? std::make_unique<WaylandWindow>(info->display, info->surface) : nullptr);
}

VkBool32 GetPhysicalDeviceWaylandPresentationSupportKHR(VkPhysicalDevice, u32 /*family*/, wl_display*) {
  return has_wayland();
}

}  // namespace weft::vulkan
