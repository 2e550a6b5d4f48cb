// What a swapchain needs of a window system. Any call fails with VK_ERROR_SURFACE_LOST_KHR once the window or its
// display has gone.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "vulkan/device/instance.h"
#include "vulkan/present/shared_memory.h"

namespace weft::vulkan {

/// The window system may keep the image that it shows until it has another.
inline constexpr u32 kLeastSwapchainImages = 2;

/// A swapchain image, as rows of four-byte pixels.
struct SharedPixels {
  const SharedMemory* memory = nullptr;
  u32 row_pitch = 0;  ///< In bytes.
};

/// Shows one swapchain's images.
class Presenter {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  virtual ~Presenter() = default;
  /// Gives VK_SUCCESS, or VK_SUBOPTIMAL_KHR where the window no longer has the images' size.
  virtual VkResult show(u32 image) = 0;
  /// Waits until the window system has finished reading one of these, and gives the first such.
  virtual std::optional<u32> reclaim(std::span<const u32> images, Deadline deadline) = 0;
};

class NativeWindow {
 public:
  virtual ~NativeWindow() = default;
  /// None where the window takes the size of its swapchain.
  virtual std::optional<VkExtent2D> extent() const = 0;
  /// Empty where Weft cannot draw this window's kind of pixel.
  virtual std::vector<VkFormat> formats() const = 0;
  virtual VkCompositeAlphaFlagsKHR alpha_modes() const = 0;
  virtual std::unique_ptr<Presenter> open(const VkSwapchainCreateInfoKHR& info,
                                          std::span<const SharedPixels> images) const = 0;
};

struct SurfaceKHR {
  /// For a window system that only another driver has, the loader passes its own surface, which starts with a
  /// VkIcdWsiPlatform.
  static constexpr u32 kOwn = 0x57656674;

  u32 mark;
  std::unique_ptr<NativeWindow> window;  ///< Null where the window system's libraries did not load.
};

/// The whole of a vkCreate*Surface function.
VkResult create_surface(VkInstance instance, const VkAllocationCallbacks* callbacks, VkSurfaceKHR* out,
                        std::unique_ptr<NativeWindow> window);

const NativeWindow& window_of(VkSurfaceKHR surface);

// Whether each window system's libraries are on this machine.
bool has_xcb();
bool has_xlib();
bool has_wayland();

}  // namespace weft::vulkan
