#include "chain.h"
#include "x_server.h"

// In place of Xlib.h, whose macros clash with GoogleTest's names.
using Display = struct _XDisplay;
using Window = unsigned long;
using VisualID = unsigned long;
extern "C" Display* XOpenDisplay(const char* name);
extern "C" int XCloseDisplay(Display* display);
extern "C" int XSync(Display* display, int discards);

#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

namespace weft::test {
namespace {

/// The parameter is whether the server can share memory.
class X11 : protected XServer, public Presenting, public testing::WithParamInterface<bool> {
 protected:
  static constexpr VkExtent2D kExtent{333, 301};  // More than one request holds.

  X11() : XServer({GetParam() ? "+extension" : "-extension", "MIT-SHM"}) {
    const VkXcbSurfaceCreateInfoKHR info{STYPE(XCB_SURFACE_CREATE_INFO_KHR), nullptr, 0, connection, window};
    EXPECT_VK(vkCreateXcbSurfaceKHR(gpu().instance, &info, nullptr, &surface));
  }

  void expect_lost(Chain& chain) {
    EXPECT_EQ(chain.show(1), VK_ERROR_SURFACE_LOST_KHR);
    u32 index = 0;
    EXPECT_EQ(chain.acquire(index), VK_ERROR_SURFACE_LOST_KHR);
    VkSurfaceCapabilitiesKHR found;
    EXPECT_EQ(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(physical, surface, &found), VK_ERROR_SURFACE_LOST_KHR);
    EXPECT_EQ(xcb_poll_for_event(connection), nullptr) << "no error may reach the program";
  }

  const xcb_window_t window = open_window(kExtent);
};

INSTANTIATE_TEST_SUITE_P(, X11, testing::Bool(), [](const auto& test) { return test.param ? "Shared" : "Sent"; });

TEST_P(X11, ShowsEachFrameAndFollowsTheWindow) {
  EXPECT_TRUE(vkGetPhysicalDeviceXcbPresentationSupportKHR(physical, 0, connection, screen().root_visual));
  EXPECT_EQ(capabilities().currentExtent.height, kExtent.height);
  Chain chain(*this, surface, kExtent);
  for (u32 frame = 0; frame < 5; ++frame) {
    EXPECT_VK(chain.show(frame));
    EXPECT_TRUE(pixels(window, kExtent) == test_card(kExtent, frame));
  }

  xcb_unmap_window(connection, window);
  for (u32 frame = 0; frame < 5; ++frame) EXPECT_VK(chain.show(frame));
  xcb_map_window(connection, window);

  constexpr VkExtent2D kResized{401, 77};
  xcb_configure_window(connection, window, XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT, &kResized);
  EXPECT_EQ(chain.show(0), VK_SUBOPTIMAL_KHR);
  EXPECT_EQ(capabilities().currentExtent.width, kResized.width);
  Chain next(*this, surface, kResized, [&](VkSwapchainCreateInfoKHR& info) { info.oldSwapchain = chain.handle; });
  EXPECT_VK(next.show(7));
  EXPECT_TRUE(pixels(window, kResized) == test_card(kResized, 7));
}

TEST_P(X11, LosesTheSurfaceWithItsWindow) {
  Chain chain(*this, surface, kExtent);
  EXPECT_VK(chain.show(0));
  xcb_destroy_window(connection, window);
  expect_lost(chain);
}

TEST_P(X11, LosesTheSurfaceWithItsServer) {
  Chain chain(*this, surface, kExtent);
  EXPECT_VK(chain.show(0));
  process.stop();
  expect_lost(chain);
}

class Xlib : protected XServer, public Presenting {};

TEST_F(Xlib, ShowsAFrameAndOutlivesItsWindow) {
  constexpr VkExtent2D kExtent{65, 33};
  Display* xlib = XOpenDisplay(display.c_str());
  ASSERT_TRUE(xlib);
  const xcb_window_t window = open_window(kExtent);
  EXPECT_TRUE(vkGetPhysicalDeviceXlibPresentationSupportKHR(physical, 0, xlib, screen().root_visual));
  const VkXlibSurfaceCreateInfoKHR info{STYPE(XLIB_SURFACE_CREATE_INFO_KHR), nullptr, 0, xlib, window};
  EXPECT_VK(vkCreateXlibSurfaceKHR(gpu().instance, &info, nullptr, &surface));
  {
    Chain chain(*this, surface, kExtent);
    EXPECT_VK(chain.show(3));
    XSync(xlib, false);
    EXPECT_EQ(pixels(window, kExtent), test_card(kExtent, 3));
    EXPECT_EQ(xcb_request_check(connection, xcb_destroy_window_checked(connection, window)), nullptr);
    EXPECT_EQ(chain.show(4), VK_ERROR_SURFACE_LOST_KHR);
  }
  XCloseDisplay(xlib);  // Xlib would end the process here if it had been given an error.
}

}  // namespace
}  // namespace weft::test
