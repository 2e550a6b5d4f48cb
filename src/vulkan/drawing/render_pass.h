// Render passes and framebuffers. Each subpass runs as a graphics::Pass of its own, so an attachment's load op belongs
// to the first subpass that uses it, and its store op to the last.
#pragma once

#include <span>
#include <vector>

#include "vulkan/object.h"

namespace weft::vulkan {

struct AttachmentUse {
  bool is_used() const { return attachment != VK_ATTACHMENT_UNUSED; }

  u32 attachment = VK_ATTACHMENT_UNUSED;
  u32 new_views = 0;             ///< Those of Subpass::views() in which this is the attachment's first use.
  bool is_needed_later = false;  ///< By a later subpass, or by this one's shaders, whatever its store op says.
};

struct Subpass {
  /// Without multiview, all the layers count as one view.
  u32 views() const { return view_mask != 0 ? view_mask : 1; }

  u32 view_mask = 0;
  std::vector<AttachmentUse> inputs, colors, resolves;
  AttachmentUse depth_stencil, depth_stencil_resolve;
  VkResolveModeFlagBits depth_resolve = VK_RESOLVE_MODE_NONE;
  VkResolveModeFlagBits stencil_resolve = VK_RESOLVE_MODE_NONE;
};

struct RenderPass {
  struct Ops {
    VkAttachmentLoadOp load;
    VkAttachmentStoreOp store;
  };
  struct Attachment {
    Ops main;  ///< Of colour or depth.
    Ops stencil;
    bool may_alias;
  };

  explicit RenderPass(const VkRenderPassCreateInfo& info);
  explicit RenderPass(const VkRenderPassCreateInfo2& info);

  std::vector<Attachment> attachments;
  std::vector<Subpass> subpasses;

 private:
  template <class Info>
  void read(const Info& info);
  void find_first_and_last_uses();
};

struct Framebuffer {
  std::vector<VkImageView> views;  ///< None where it is imageless.
  u32 layers;
};

/// A render pass that is being recorded.
struct RenderPassInstance {
  const RenderPass* render_pass = nullptr;
  const Framebuffer* framebuffer = nullptr;
  std::span<const VkImageView> views;
  std::span<const VkClearValue> clear_values;
  VkRect2D area{};
  u32 subpass = 0;
  bool is_suspending = false;  ///< Of dynamic rendering, which has none of the above.
};

}  // namespace weft::vulkan
