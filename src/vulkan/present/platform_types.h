// Vulkan's declarations for each window system, without that system's own headers: Xlib's define `None` and `Bool`.
#pragma once

#include <vulkan/vulkan_core.h>

struct xcb_connection_t;
using xcb_window_t = uint32_t;
using xcb_visualid_t = uint32_t;

using Display = struct _XDisplay;
using Window = unsigned long;
using VisualID = unsigned long;

#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>
