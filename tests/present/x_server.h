// An X server of the test's own, and a connection to it.
#pragma once

#include <sys/types.h>
#include <vulkan/vulkan_core.h>
#include <xcb/xcb.h>

#include <string>
#include <vector>

#include "base/id.h"

namespace weft::test {

/// A process that ends with this object, or with the test.
class Child {
 public:
  explicit Child(std::vector<std::string> command);
  ~Child() { stop(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Without its line end.
  std::string read_line() const;
  bool is_running();
  void stop();

 private:
  pid_t pid_ = 0;
  int output_ = -1;
};

class XServer {
 public:
  explicit XServer(const std::vector<std::string>& options = {});
  ~XServer() { xcb_disconnect(connection); }
  XServer(const XServer&) = delete;
  XServer& operator=(const XServer&) = delete;

  const xcb_screen_t& screen() const { return *xcb_setup_roots_iterator(xcb_get_setup(connection)).data; }
  xcb_window_t open_window(VkExtent2D extent) const;
  /// With alpha set.
  std::vector<u32> pixels(xcb_window_t window, VkExtent2D extent) const;

  Child process;
  const std::string display;
  xcb_connection_t* const connection;
};

}  // namespace weft::test
