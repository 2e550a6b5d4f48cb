// Windows of the X Window System, through xcb. An Xlib display is used by the xcb connection beneath it.
//
// Every request is a checked one. Otherwise its error, as when the user closes the window, would reach the program's
// event queue, and Xlib would end the process.
#include <fcntl.h>
#include <sys/socket.h>
#include <xcb/shm.h>
#include <xcb/xcb.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "vulkan/entry_points.h"
#include "vulkan/present/shared_library.h"
#include "vulkan/present/surface.h"

namespace weft::vulkan {
namespace {

struct Xcb : SharedLibrary {
  Xcb() : SharedLibrary("libxcb.so.1") {}
  WEFT_SYMBOL(xcb, connection_has_error);
  WEFT_SYMBOL(xcb, create_gc_checked);
  WEFT_SYMBOL(xcb, depth_next);
  WEFT_SYMBOL(xcb, depth_visuals);
  WEFT_SYMBOL(xcb, discard_reply);
  WEFT_SYMBOL(xcb, flush);
  WEFT_SYMBOL(xcb, free_gc_checked);
  WEFT_SYMBOL(xcb, generate_id);
  WEFT_SYMBOL(xcb, get_extension_data);
  WEFT_SYMBOL(xcb, get_file_descriptor);
  WEFT_SYMBOL(xcb, get_geometry);
  WEFT_SYMBOL(xcb, get_geometry_reply);
  WEFT_SYMBOL(xcb, get_setup);
  WEFT_SYMBOL(xcb, get_window_attributes);
  WEFT_SYMBOL(xcb, get_window_attributes_reply);
  WEFT_SYMBOL(xcb, put_image_checked);
  WEFT_SYMBOL(xcb, request_check);
  WEFT_SYMBOL(xcb, screen_allowed_depths_iterator);
  WEFT_SYMBOL(xcb, screen_next);
  WEFT_SYMBOL(xcb, setup_pixmap_formats);
  WEFT_SYMBOL(xcb, setup_roots_iterator);
};

struct XcbShm : SharedLibrary {
  XcbShm() : SharedLibrary("libxcb-shm.so.0") {}
  WEFT_SYMBOL(xcb_shm, id);
  WEFT_SYMBOL(xcb_shm, attach_fd_checked);
  WEFT_SYMBOL(xcb_shm, detach_checked);
  WEFT_SYMBOL(xcb_shm, put_image_checked);
};

struct XlibXcb : SharedLibrary {
  XlibXcb() : SharedLibrary("libX11-xcb.so.1") {}
  using GetConnection = xcb_connection_t* (*)(Display*);
  const GetConnection get_connection = find<GetConnection>("XGetXCBConnection");
};

const Xcb& xcb() { return loaded<Xcb>(); }
const XcbShm& xcb_shm() { return loaded<XcbShm>(); }

constexpr u32 kXPixelBytes = 4;

struct XVisual {
  u8 depth = 0;
  std::vector<VkFormat> formats;
};

std::vector<VkFormat> formats_with_red_at(u32 red_mask) {
  switch (red_mask) {
    case 0x00ff0000: return {VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_B8G8R8A8_UNORM};
    case 0x000000ff: return {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_R8G8B8A8_UNORM};
    case 0x3ff00000: return {VK_FORMAT_A2R10G10B10_UNORM_PACK32};
    case 0x000003ff: return {VK_FORMAT_A2B10G10R10_UNORM_PACK32};
    default: return {};
  }
}

/// Whether the server takes a pixel of this depth as one little-endian word.
bool has_word_pixels(const xcb_setup_t& setup, u8 depth) {
  const std::span formats(xcb().setup_pixmap_formats(&setup), setup.pixmap_formats_len);
  return setup.image_byte_order == XCB_IMAGE_ORDER_LSB_FIRST &&
         std::any_of(formats.begin(), formats.end(), [&](const xcb_format_t& format) {
           return format.depth == depth && format.bits_per_pixel == kXPixelBytes * 8;
         });
}

XVisual find_visual(xcb_connection_t* connection, xcb_visualid_t id) {
  const xcb_setup_t* setup = xcb().get_setup(connection);
  if (!setup) return {};
  for (auto screen = xcb().setup_roots_iterator(setup); screen.rem > 0; xcb().screen_next(&screen))
    for (auto depth = xcb().screen_allowed_depths_iterator(screen.data); depth.rem > 0; xcb().depth_next(&depth))
      for (const xcb_visualtype_t& visual : std::span(xcb().depth_visuals(depth.data), depth.data->visuals_len))
        if (visual.visual_id == id && has_word_pixels(*setup, depth.data->depth))
          return {depth.data->depth, formats_with_red_at(visual.red_mask)};
  return {};
}

/// One window on one connection.
struct XTarget {
  /// Asks about the window, and waits for the answer. The server has then done all that was sent before.
  template <class Cookie, class Reply>
  Reply ask(Cookie (*request)(xcb_connection_t*, xcb_window_t),
            Reply* (*receive)(xcb_connection_t*, Cookie, xcb_generic_error_t**)) const {
    xcb_generic_error_t* error = nullptr;
    const std::unique_ptr<Reply, decltype(&std::free)> reply(receive(connection, request(connection, window), &error),
                                                             std::free);
    std::free(error);
    if (!reply) fail_lost();
    return *reply;
  }

  VkExtent2D extent() const {
    const xcb_get_geometry_reply_t geometry = ask(xcb().get_geometry, xcb().get_geometry_reply);
    return {geometry.width, geometry.height};
  }

  XVisual visual() const {
    return find_visual(connection, ask(xcb().get_window_attributes, xcb().get_window_attributes_reply).visual);
  }

  bool succeeds(xcb_void_cookie_t request) const {
    xcb_generic_error_t* error = xcb().request_check(connection, request);
    const bool has_failed = error || xcb().connection_has_error(connection);
    std::free(error);
    return !has_failed;
  }

  void ignore_result(xcb_void_cookie_t request) const { xcb().discard_reply(connection, request.sequence); }

  [[noreturn]] void fail_lost() const {
    fail(VK_ERROR_SURFACE_LOST_KHR, "the X {} has gone", xcb().connection_has_error(connection) ? "server" : "window");
  }

  /// Whether it is worth offering the server a file. A request of an extension that it lacks would end the connection.
  bool may_share_memory() const {
    sockaddr_storage address{};
    socklen_t length = sizeof address;
    getsockname(xcb().get_file_descriptor(connection), reinterpret_cast<sockaddr*>(&address), &length);
    if (address.ss_family != AF_UNIX || !xcb_shm().is_whole()) return false;
    const xcb_query_extension_reply_t* extension = xcb().get_extension_data(connection, xcb_shm().id);
    return extension && extension->present;
  }

  xcb_connection_t* connection;
  xcb_window_t window;
};

/// The server copies each image to the window, and has no vertical blank to wait for. So all present modes are alike:
/// every frame is shown, in order and at once.
class XPresenter final : public Presenter {
 public:
  XPresenter(const XTarget& target, VkExtent2D extent, std::span<const SharedPixels> images)
      : target_(target),
        extent_(extent),
        depth_(target.visual().depth),
        images_(images.begin(), images.end()),
        segments_(images.size(), XCB_NONE),
        context_(xcb().generate_id(target.connection)) {
    if (!target.succeeds(xcb().create_gc_checked(target.connection, context_, target.window, 0, nullptr)))
      target.fail_lost();
    if (!target.may_share_memory()) return;
    for (size_t i = 0; i < images.size(); ++i) segments_[i] = attach(images[i]);
  }

  ~XPresenter() override {
    for (const xcb_shm_seg_t segment : segments_)
      if (segment != XCB_NONE) target_.ignore_result(xcb_shm().detach_checked(target_.connection, segment));
    target_.succeeds(xcb().free_gc_checked(target_.connection, context_));
  }

  VkResult show(u32 image) override {
    const VkExtent2D now = catch_up();
    if (segments_[image] == XCB_NONE) {
      send_pixels(images_[image]);
    } else {
      target_.ignore_result(xcb_shm().put_image_checked(
          target_.connection, target_.window, context_, images_[image].row_pitch / kXPixelBytes, extent_.height, 0, 0,
          extent_.width, extent_.height, 0, 0, depth_, XCB_IMAGE_FORMAT_Z_PIXMAP, false, segments_[image], 0));
      being_read_ = image;
    }
    if (xcb().flush(target_.connection) <= 0) target_.fail_lost();
    return now.width == extent_.width && now.height == extent_.height ? VK_SUCCESS : VK_SUBOPTIMAL_KHR;
  }

  std::optional<u32> reclaim(std::span<const u32> images, Deadline) override {
    if (images.front() == being_read_) catch_up();
    return images.front();
  }

 private:
  /// Gives the window's size.
  VkExtent2D catch_up() {
    being_read_.reset();
    return target_.extent();
  }

  /// XCB_NONE where the server cannot map the pixels, as behind a proxy.
  xcb_shm_seg_t attach(const SharedPixels& pixels) const {
    const int file = fcntl(pixels.memory->file(), F_DUPFD_CLOEXEC, 0);  // For xcb to close.
    if (file < 0) return XCB_NONE;
    const xcb_shm_seg_t segment = xcb().generate_id(target_.connection);
    return target_.succeeds(xcb_shm().attach_fd_checked(target_.connection, segment, file, true)) ? segment : XCB_NONE;
  }

  /// Through the socket, some rows at a time.
  void send_pixels(const SharedPixels& pixels) {
    constexpr size_t kStripBytes = 255 * 1024;  // With its header, it fits a request that is not a "big" one.
    const size_t row_bytes = size_t{extent_.width} * kXPixelBytes;
    const u32 most_rows = static_cast<u32>(kStripBytes / row_bytes);
    strip_.resize(most_rows * row_bytes);
    for (u32 top = 0; top < extent_.height; top += most_rows) {
      const u32 rows = std::min(most_rows, extent_.height - top);
      for (size_t y = 0; y < rows; ++y)
        std::memcpy(&strip_[y * row_bytes], pixels.memory->data() + (top + y) * pixels.row_pitch, row_bytes);
      target_.ignore_result(xcb().put_image_checked(target_.connection, XCB_IMAGE_FORMAT_Z_PIXMAP, target_.window,
                                                    context_, extent_.width, rows, 0, static_cast<int16_t>(top), 0,
                                                    depth_, rows * row_bytes, strip_.data()));
    }
  }

  const XTarget target_;
  const VkExtent2D extent_;
  const u8 depth_;
  const std::vector<SharedPixels> images_;
  std::vector<xcb_shm_seg_t> segments_;
  const xcb_gcontext_t context_;
  std::optional<u32> being_read_;  ///< The server copies the last frame while the program draws the next.
  std::vector<u8> strip_;
};

class XWindow final : public NativeWindow {
 public:
  XWindow(xcb_connection_t* connection, xcb_window_t window) : target_{connection, window} {}

  std::optional<VkExtent2D> extent() const override { return target_.extent(); }
  std::vector<VkFormat> formats() const override { return target_.visual().formats; }

  VkCompositeAlphaFlagsKHR alpha_modes() const override {
    const bool has_alpha = target_.visual().depth == 32;
    return VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR |
           (has_alpha ? VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR : VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR);
  }

  std::unique_ptr<Presenter> open(const VkSwapchainCreateInfoKHR& info,
                                  std::span<const SharedPixels> images) const override {
    return std::make_unique<XPresenter>(target_, info.imageExtent, images);
  }

 private:
  XTarget target_;
};

}  // namespace

bool has_xcb() { return xcb().is_whole(); }
bool has_xlib() { return has_xcb() && loaded<XlibXcb>().is_whole(); }

VkResult CreateXcbSurfaceKHR(VkInstance instance, const VkXcbSurfaceCreateInfoKHR* info,
                             const VkAllocationCallbacks* callbacks, VkSurfaceKHR* out) {
  return create_surface(instance, callbacks, out,
                        has_xcb() ? std::make_unique<XWindow>(info->connection, info->window) : nullptr);
}

VkResult CreateXlibSurfaceKHR(VkInstance instance, const VkXlibSurfaceCreateInfoKHR* info,
                              const VkAllocationCallbacks* callbacks, VkSurfaceKHR* out) {
  if (!has_xlib()) return create_surface(instance, callbacks, out, nullptr);
  xcb_connection_t* connection = loaded<XlibXcb>().get_connection(info->dpy);
  return create_surface(instance, callbacks, out, std::make_unique<XWindow>(connection, info->window));
}

VkBool32 GetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice, u32 /*family*/, xcb_connection_t* connection,
                                                    xcb_visualid_t visual) {
  return has_xcb() && !find_visual(connection, visual).formats.empty();
}

VkBool32 GetPhysicalDeviceXlibPresentationSupportKHR(VkPhysicalDevice, u32 /*family*/, Display* display,
                                                     VisualID visual) {
  return has_xlib() && !find_visual(loaded<XlibXcb>().get_connection(display), visual).formats.empty();
}

}  // namespace weft::vulkan
