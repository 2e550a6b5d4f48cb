#include "vulkan/drawing/render_pass.h"

#include <algorithm>

#include "vulkan/device/device.h"
#include "vulkan/drawing/fixed_function.h"
#include "vulkan/entry_points.h"

namespace weft::vulkan {
namespace {

template <class Reference>
std::vector<AttachmentUse> uses_of(const Reference* references, u32 count) {
  std::vector<AttachmentUse> uses;
  for (u32 i = 0; references && i < count; ++i) uses.push_back({references[i].attachment});
  return uses;
}

/// Inputs come first: where a subpass reads what it also draws to, the load op must have reached memory.
template <class Visit>
void for_each_use(Subpass& subpass, const Visit& visit) {
  const auto visit_used = [&](AttachmentUse& use) {
    if (use.is_used()) visit(use);
  };
  std::ranges::for_each(subpass.inputs, visit_used);
  std::ranges::for_each(subpass.colors, visit_used);
  visit_used(subpass.depth_stencil);
  std::ranges::for_each(subpass.resolves, visit_used);
  visit_used(subpass.depth_stencil_resolve);
}

}  // namespace

template <class Info>
void RenderPass::read(const Info& info) {
  for (const auto& given : std::span(info.pAttachments, info.attachmentCount))
    attachments.push_back({{given.loadOp, given.storeOp},
                           {given.stencilLoadOp, given.stencilStoreOp},
                           (given.flags & VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT) != 0});
  for (const auto& given : std::span(info.pSubpasses, info.subpassCount)) {
    check_color_count(given.colorAttachmentCount);
    Subpass& subpass = subpasses.emplace_back();
    subpass.inputs = uses_of(given.pInputAttachments, given.inputAttachmentCount);
    subpass.colors = uses_of(given.pColorAttachments, given.colorAttachmentCount);
    subpass.resolves = uses_of(given.pResolveAttachments, given.colorAttachmentCount);
    if (given.pDepthStencilAttachment) subpass.depth_stencil = {given.pDepthStencilAttachment->attachment};
  }
}

RenderPass::RenderPass(const VkRenderPassCreateInfo& info) {
  read(info);
  const auto* multiview =
      find_in_chain<VkRenderPassMultiviewCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
  for (u32 i = 0; multiview && i < multiview->subpassCount; ++i) subpasses.at(i).view_mask = multiview->pViewMasks[i];
  find_first_and_last_uses();
}

RenderPass::RenderPass(const VkRenderPassCreateInfo2& info) {
  read(info);
  for (u32 i = 0; i < info.subpassCount; ++i) {
    Subpass& subpass = subpasses[i];
    subpass.view_mask = info.pSubpasses[i].viewMask;
    const auto* resolve = find_in_chain<VkSubpassDescriptionDepthStencilResolve>(
        info.pSubpasses[i].pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE);
    if (!resolve || !resolve->pDepthStencilResolveAttachment) continue;
    subpass.depth_stencil_resolve = {resolve->pDepthStencilResolveAttachment->attachment};
    subpass.depth_resolve = resolve->depthResolveMode;
    subpass.stencil_resolve = resolve->stencilResolveMode;
  }
  find_first_and_last_uses();
}

void RenderPass::find_first_and_last_uses() {
  std::vector<u32> seen_views(attachments.size());
  for (Subpass& subpass : subpasses) {
    for_each_use(subpass, [&](AttachmentUse& use) {
      if (use.attachment >= attachments.size())
        fail_invalid("a subpass uses attachment {}, but the render pass has {}", use.attachment, attachments.size());
      use.new_views = subpass.views() & ~seen_views[use.attachment];
      seen_views[use.attachment] |= subpass.views();
    });
  }
  std::vector<bool> is_seen(attachments.size());
  for (size_t i = subpasses.size(); i-- > 0;) {
    for_each_use(subpasses[i], [&](AttachmentUse& use) {
      use.is_needed_later = is_seen[use.attachment] || attachments[use.attachment].may_alias;
      is_seen[use.attachment] = true;
    });
  }
}

VkResult CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo* info, const VkAllocationCallbacks* callbacks,
                          VkRenderPass* out) {
  return create<RenderPass>(device, callbacks, out, *info);
}

VkResult CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2* info, const VkAllocationCallbacks* callbacks,
                           VkRenderPass* out) {
  return create<RenderPass>(device, callbacks, out, *info);
}

void DestroyRenderPass(VkDevice device, VkRenderPass render_pass, const VkAllocationCallbacks* callbacks) {
  destroy(device, render_pass, callbacks);
}

// A tile that is partly outside the area costs no more than one inside it.
void GetRenderAreaGranularity(VkDevice, VkRenderPass, VkExtent2D* out) { *out = {1, 1}; }
void GetRenderingAreaGranularityKHR(VkDevice, const VkRenderingAreaInfoKHR*, VkExtent2D* out) { *out = {1, 1}; }

VkResult CreateFramebuffer(VkDevice device, const VkFramebufferCreateInfo* info, const VkAllocationCallbacks* callbacks,
                           VkFramebuffer* out) {
  std::vector<VkImageView> views;
  if (!(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT))
    views.assign(info->pAttachments, info->pAttachments + info->attachmentCount);
  return create<Framebuffer>(device, callbacks, out, std::move(views), info->layers);
}

void DestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer, const VkAllocationCallbacks* callbacks) {
  destroy(device, framebuffer, callbacks);
}

}  // namespace weft::vulkan
