// Against a compositor of one surface, which the test can watch, stall and end.
#include <sys/socket.h>
#include <wayland-client.h>
#include <wayland-server.h>

#include <atomic>
#include <cstring>
#include <mutex>
#include <thread>

#include "chain.h"

#include <vulkan/vulkan_wayland.h>

namespace weft::test {
namespace {

class Compositor {
 public:
  Compositor() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw std::runtime_error("no socket");
    wl_display_init_shm(server_);
    client_ = wl_client_create(server_, ends[0]);
    connection = wl_display_connect_to_fd(ends[1]);
    // The surface is made on both sides at once, with no request.
    auto* proxy = wl_proxy_create(reinterpret_cast<wl_proxy*>(connection), &wl_surface_interface);
    window = reinterpret_cast<wl_surface*>(proxy);
    static constexpr struct wl_surface_interface kRequests {
      .attach = [](wl_client*, wl_resource* self, wl_resource* buffer, i32, i32) { owner(self).attached_ = buffer; },
      .damage = [](wl_client*, wl_resource*, i32, i32, i32, i32) {},
      .frame = [](wl_client*, wl_resource* self, u32 id) { owner(self).frame(id); },
      .commit = [](wl_client*, wl_resource* self) { owner(self).commit(); },
    };
    wl_resource_set_implementation(wl_resource_create(client_, &wl_surface_interface, 1, wl_proxy_get_id(proxy)),
                                   &kRequests, this, nullptr);
    thread_ = std::thread([this] {
      while (!is_stopping_) {
        wl_event_loop_dispatch(wl_display_get_event_loop(server_), 5);
        wl_display_flush_clients(server_);
      }
      wl_display_destroy_clients(server_);
    });
  }

  ~Compositor() {
    stop();
    wl_proxy_destroy(reinterpret_cast<wl_proxy*>(window));
    wl_display_disconnect(connection);
    wl_display_destroy(server_);
  }

  void stop() {
    is_stopping_ = true;
    if (thread_.joinable()) thread_.join();
  }

  /// The pixels of each commit so far.
  std::vector<std::vector<u32>> frames() {
    wl_display_roundtrip(connection);
    const std::lock_guard lock(mutex_);
    return frames_;
  }

  wl_display* connection;
  wl_surface* window;
  std::atomic<bool> is_hidden = false;      ///< It asks for no more frames.
  std::atomic<bool> keeps_buffers = false;  ///< It releases none.
  std::atomic<u32> frame_requests = 0;

 private:
  static Compositor& owner(wl_resource* self) { return *static_cast<Compositor*>(wl_resource_get_user_data(self)); }

  void frame(u32 id) {
    ++frame_requests;
    wl_resource* callback = wl_resource_create(client_, &wl_callback_interface, 1, id);
    if (is_hidden) return;
    wl_callback_send_done(callback, 0);
    wl_resource_destroy(callback);
  }

  void commit() {
    wl_shm_buffer* buffer = wl_shm_buffer_get(attached_);
    const size_t width = wl_shm_buffer_get_width(buffer), height = wl_shm_buffer_get_height(buffer);
    const auto* rows = static_cast<const std::byte*>(wl_shm_buffer_get_data(buffer));
    const std::lock_guard lock(mutex_);
    std::vector<u32>& pixels = frames_.emplace_back(width * height);
    for (size_t y = 0; y < height; ++y)
      std::memcpy(&pixels[y * width], rows + y * wl_shm_buffer_get_stride(buffer), width * 4);
    if (!keeps_buffers) wl_buffer_send_release(attached_);
  }

  wl_display* server_ = wl_display_create();
  wl_client* client_;
  wl_resource* attached_ = nullptr;
  std::mutex mutex_;
  std::vector<std::vector<u32>> frames_;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

class Wayland : protected Compositor, public Presenting {
 protected:
  static constexpr VkExtent2D kExtent{45, 19};

  Wayland() {
    EXPECT_TRUE(vkGetPhysicalDeviceWaylandPresentationSupportKHR(physical, 0, connection));
    const VkWaylandSurfaceCreateInfoKHR info{STYPE(WAYLAND_SURFACE_CREATE_INFO_KHR), nullptr, 0, connection, window};
    EXPECT_VK(vkCreateWaylandSurfaceKHR(gpu().instance, &info, nullptr, &surface));
  }

  void expect_frames_shown(VkPresentModeKHR mode, u32 count) {
    Chain chain(*this, surface, kExtent, [&](VkSwapchainCreateInfoKHR& info) { info.presentMode = mode; });
    std::vector<std::vector<u32>> expected;
    for (u32 frame = 0; frame < count; ++frame) {
      EXPECT_VK(chain.show(frame));
      expected.push_back(test_card(kExtent, frame));
    }
    EXPECT_EQ(frames(), expected);
  }
};

TEST_F(Wayland, PacesFifoByTheCompositor) {
  expect_frames_shown(VK_PRESENT_MODE_FIFO_KHR, 7);
  EXPECT_GT(frame_requests, 1U);
}

TEST_F(Wayland, DoesNotPaceAMailbox) {
  expect_frames_shown(VK_PRESENT_MODE_MAILBOX_KHR, 7);
  EXPECT_EQ(frame_requests, 0U);
}

TEST_F(Wayland, GoesOnWhileHidden) {
  is_hidden = true;
  expect_frames_shown(VK_PRESENT_MODE_FIFO_KHR, 3);
  EXPECT_EQ(frame_requests, 1U);
}

TEST_F(Wayland, GivesNoImageThatTheCompositorHolds) {
  keeps_buffers = true;
  Chain chain(*this, surface, kExtent);
  for (u32 frame = 0; frame < chain.images.size(); ++frame) EXPECT_VK(chain.show(frame));
  u32 index = 0;
  EXPECT_EQ(chain.acquire(index, 0), VK_NOT_READY);
  EXPECT_EQ(chain.acquire(index, 2'000'000), VK_TIMEOUT);
  stop();
  EXPECT_EQ(chain.acquire(index), VK_ERROR_SURFACE_LOST_KHR);
}

TEST_F(Wayland, LosesTheSurfaceWithItsCompositor) {
  Chain chain(*this, surface, kExtent);
  EXPECT_VK(chain.show(0));
  stop();
  EXPECT_EQ(chain.show(1), VK_ERROR_SURFACE_LOST_KHR);
}

}  // namespace
}  // namespace weft::test
