// A surface with no window: its frames go nowhere.
#include "vulkan/entry_points.h"
#include "vulkan/present/surface.h"

namespace weft::vulkan {
namespace {

class HeadlessPresenter final : public Presenter {
  VkResult show(u32) override { return VK_SUCCESS; }
  std::optional<u32> reclaim(std::span<const u32> images, Deadline) override { return images.front(); }
};

class HeadlessWindow final : public NativeWindow {
  std::optional<VkExtent2D> extent() const override { return {}; }

  std::vector<VkFormat> formats() const override {
    return {VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_R8G8B8A8_UNORM};
  }

  VkCompositeAlphaFlagsKHR alpha_modes() const override {
    return VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR;
  }

  std::unique_ptr<Presenter> open(const VkSwapchainCreateInfoKHR&, std::span<const SharedPixels>) const override {
    return std::make_unique<HeadlessPresenter>();
  }
};

}  // namespace

VkResult CreateHeadlessSurfaceEXT(VkInstance instance, const VkHeadlessSurfaceCreateInfoEXT*,
                                  const VkAllocationCallbacks* callbacks, VkSurfaceKHR* out) {
  return create_surface(instance, callbacks, out, std::make_unique<HeadlessWindow>());
}

}  // namespace weft::vulkan
