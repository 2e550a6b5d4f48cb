// Beginning and ending passes, from render passes and from dynamic rendering, and clearing within them.
#include <algorithm>
#include <bit>
#include <string>

#include "vulkan/commands/command_buffer.h"
#include "vulkan/device/device.h"
#include "vulkan/entry_points.h"
#include "vulkan/images/image_view.h"

namespace weft::vulkan {
namespace {

constexpr VkImageAspectFlagBits kColor = VK_IMAGE_ASPECT_COLOR_BIT;
constexpr VkImageAspectFlagBits kDepth = VK_IMAGE_ASPECT_DEPTH_BIT;
constexpr VkImageAspectFlagBits kStencil = VK_IMAGE_ASPECT_STENCIL_BIT;

image::Texel clear_texel(const VkClearValue& value, VkImageAspectFlagBits aspect) {
  if (aspect == kDepth) return {std::bit_cast<u32>(value.depthStencil.depth)};
  if (aspect == kStencil) return {value.depthStencil.stencil & 0xff};
  return std::to_array(value.color.uint32);
}

graphics::Attachment attachment_of(VkImageView view, VkImageAspectFlagBits aspect, RenderPass::Ops ops,
                                   const VkClearValue& value) {
  graphics::Attachment attachment{.surface = view ? from(view)->surface(aspect) : image::Surface()};
  if (!attachment.surface) return attachment;
  attachment.is_stored = ops.store == VK_ATTACHMENT_STORE_OP_STORE;
  attachment.is_discarded = ops.store == VK_ATTACHMENT_STORE_OP_DONT_CARE;
  if (ops.load == VK_ATTACHMENT_LOAD_OP_DONT_CARE) attachment.load = graphics::Load::DontCare;
  if (ops.load == VK_ATTACHMENT_LOAD_OP_CLEAR) {
    attachment.load = graphics::Load::Clear;
    attachment.clear_value = clear_texel(value, aspect);
  }
  return attachment;
}

void add_resolve(graphics::Attachment& attachment, VkImageView view, VkImageAspectFlagBits aspect,
                 VkResolveModeFlagBits mode) {
  if (!attachment.surface || !view || mode == VK_RESOLVE_MODE_NONE) return;
  attachment.resolved = from(view)->surface(aspect);
  // The modes are bits in the order of graphics::Resolve.
  assign(attachment.resolve, std::countr_zero(static_cast<u32>(mode)));
  if (mode == VK_RESOLVE_MODE_AVERAGE_BIT && attachment.surface.format->is_integer())
    attachment.resolve = graphics::Resolve::SampleZero;
}

/// The first name that the program gave to one of `objects`, and what the pass draws to.
std::string name_of_pass(Device& device, const graphics::Pass& pass, std::initializer_list<const void*> objects) {
  std::string name;
  for (const void* object : objects)
    if (name.empty()) name = device.private_data.name_of(object);
  name += fmt::format("{}{} x {}", name.empty() ? "" : ", ", pass.area.width, pass.area.height);
  for_each_attachment(pass, [&](const graphics::Attachment& attachment) {
    if (const image::Surface& surface = attachment.surface)
      name +=
          fmt::format(" {}{}", surface.format->name, surface.samples > 1 ? fmt::format("(x{})", surface.samples) : "");
  });
  return name;
}

/// `first_view` is only for naming the pass.
void record_begin(CommandBuffer& buffer, const graphics::Pass& pass, VkImageView first_view) {
  std::string_view name;
  if (buffer.device.debugging.shows_names()) {
    const RenderPassInstance& instance = buffer.state.render_pass;
    const std::string text = name_of_pass(
        buffer.device, pass,
        {instance.render_pass, instance.framebuffer, first_view, first_view ? from(first_view)->image : nullptr});
    name = {buffer.keep(text.data(), text.size()).data(), text.size()};
  }
  buffer.record([name, &device = buffer.device, kept = buffer.arena.make<graphics::Pass>(pass)](Execution& execution) {
    execution.begin_pass(device, *kept, name);
  });
}

void record_end(CommandBuffer& buffer) {
  buffer.record([](Execution& execution) { execution.end_pass(); });
}

/// Records the start of the instance's current subpass.
class SubpassStart {
 public:
  explicit SubpassStart(CommandBuffer& buffer)
      : buffer_(buffer),
        instance_(buffer.state.render_pass),
        subpass_(instance_.render_pass->subpasses.at(instance_.subpass)) {}

  void record() const {
    for (const AttachmentUse& use : subpass_.inputs) clear_apart(use);
    clear_apart(subpass_.depth_stencil_resolve);  // One of its aspects may not be resolved.

    graphics::Pass pass = empty_pass(subpass_.view_mask);
    for (size_t i = 0; i < subpass_.colors.size(); ++i) {
      if (!is_loaded_whole(subpass_.colors[i])) clear_apart(subpass_.colors[i]);
      pass.colors[i] = target(subpass_.colors[i], kColor);
      if (i < subpass_.resolves.size())
        add_resolve(pass.colors[i], view(subpass_.resolves[i]), kColor, VK_RESOLVE_MODE_AVERAGE_BIT);
    }
    if (!is_loaded_whole(subpass_.depth_stencil)) clear_apart(subpass_.depth_stencil);
    pass.depth = target(subpass_.depth_stencil, kDepth);
    pass.stencil = target(subpass_.depth_stencil, kStencil);
    add_resolve(pass.depth, view(subpass_.depth_stencil_resolve), kDepth, subpass_.depth_resolve);
    add_resolve(pass.stencil, view(subpass_.depth_stencil_resolve), kStencil, subpass_.stencil_resolve);
    record_begin(buffer_, pass, view(subpass_.colors.empty() ? subpass_.depth_stencil : subpass_.colors[0]));
  }

 private:
  graphics::Pass empty_pass(u32 view_mask) const {
    return {.area = rect_of(instance_.area), .layers = instance_.framebuffer->layers, .view_mask = view_mask};
  }

  VkImageView view(const AttachmentUse& use) const {
    return use.is_used() ? instance_.views[use.attachment] : VK_NULL_HANDLE;
  }

  bool is_loaded_whole(const AttachmentUse& use) const { return use.new_views == subpass_.views(); }

  /// With the attachment's own load and store ops.
  graphics::Attachment as_described(const AttachmentUse& use, VkImageAspectFlagBits aspect) const {
    if (!use.is_used()) return {};
    const RenderPass::Attachment& described = instance_.render_pass->attachments[use.attachment];
    const bool has_value = use.attachment < instance_.clear_values.size();
    return attachment_of(view(use), aspect, aspect == kStencil ? described.stencil : described.main,
                         has_value ? instance_.clear_values[use.attachment] : VkClearValue());
  }

  graphics::Attachment target(const AttachmentUse& use, VkImageAspectFlagBits aspect) const {
    graphics::Attachment attachment = as_described(use, aspect);
    if (!is_loaded_whole(use)) attachment.load = graphics::Load::Keep;
    attachment.is_stored |= use.is_needed_later;
    return attachment;
  }

  /// A pass of its own, for a clear that the subpass's cannot make: of what it does not draw to, or of some views.
  void clear_apart(const AttachmentUse& use) const {
    if (use.new_views == 0) return;
    const auto if_cleared = [&](VkImageAspectFlagBits aspect) {
      graphics::Attachment attachment = as_described(use, aspect);
      attachment.is_stored = true;
      return attachment.load == graphics::Load::Clear ? attachment : graphics::Attachment();
    };
    graphics::Pass pass = empty_pass(subpass_.view_mask != 0 ? use.new_views : 0);
    pass.colors[0] = if_cleared(kColor);
    pass.depth = if_cleared(kDepth);
    pass.stencil = if_cleared(kStencil);
    if (!pass.colors[0].surface && !pass.depth.surface && !pass.stencil.surface) return;
    record_begin(buffer_, pass, view(use));
    record_end(buffer_);
  }

  CommandBuffer& buffer_;
  const RenderPassInstance& instance_;
  const Subpass& subpass_;
};

graphics::Attachment attachment_of(const VkRenderingAttachmentInfo* info, VkImageAspectFlagBits aspect) {
  if (!info) return {};
  graphics::Attachment attachment =
      attachment_of(info->imageView, aspect, {info->loadOp, info->storeOp}, info->clearValue);
  add_resolve(attachment, info->resolveImageView, aspect, info->resolveMode);
  return attachment;
}

}  // namespace

void CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo* info, VkSubpassContents) {
  CommandBuffer& buffer = *from(handle);
  RenderPassInstance instance{.render_pass = from(info->renderPass),
                              .framebuffer = from(info->framebuffer),
                              .views = from(info->framebuffer)->views,
                              .area = info->renderArea};
  const auto* given =
      find_in_chain<VkRenderPassAttachmentBeginInfo>(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
  if (given && instance.views.empty()) instance.views = buffer.keep(given->pAttachments, given->attachmentCount);
  const std::vector<RenderPass::Attachment>& attachments = instance.render_pass->attachments;
  if (instance.views.size() < attachments.size())
    fail_invalid("the render pass has {} attachments, but its framebuffer has {}", attachments.size(),
                 instance.views.size());
  if (info->pClearValues) instance.clear_values = buffer.keep(info->pClearValues, info->clearValueCount);
  buffer.state.render_pass = instance;
  buffer.state.is_in_pass = true;
  SubpassStart(buffer).record();
}

void CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents) {
  CommandBuffer& buffer = *from(handle);
  if (!buffer.state.render_pass.render_pass) fail_invalid("no render pass has begun");
  record_end(buffer);
  ++buffer.state.render_pass.subpass;
  SubpassStart(buffer).record();
}

void CmdEndRenderPass(VkCommandBuffer buffer) { CmdEndRendering(buffer); }

void CmdBeginRenderPass2(VkCommandBuffer buffer, const VkRenderPassBeginInfo* info, const VkSubpassBeginInfo* first) {
  CmdBeginRenderPass(buffer, info, first->contents);
}

void CmdNextSubpass2(VkCommandBuffer buffer, const VkSubpassBeginInfo* next, const VkSubpassEndInfo*) {
  CmdNextSubpass(buffer, next->contents);
}

void CmdEndRenderPass2(VkCommandBuffer buffer, const VkSubpassEndInfo*) { CmdEndRendering(buffer); }

// A suspended pass is simply left open: what resumes it must be the same pass, and next in the same batch.
void CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo* info) {
  CommandBuffer& buffer = *from(handle);
  buffer.state.render_pass = {.is_suspending = (info->flags & VK_RENDERING_SUSPENDING_BIT) != 0};
  buffer.state.is_in_pass = true;
  if (info->flags & VK_RENDERING_RESUMING_BIT) return;
  check_color_count(info->colorAttachmentCount);
  graphics::Pass pass{.area = rect_of(info->renderArea),
                      .layers = info->viewMask != 0 ? 1 : info->layerCount,
                      .view_mask = info->viewMask,
                      .depth = attachment_of(info->pDepthAttachment, kDepth),
                      .stencil = attachment_of(info->pStencilAttachment, kStencil)};
  for (u32 i = 0; i < info->colorAttachmentCount; ++i)
    pass.colors[i] = attachment_of(&info->pColorAttachments[i], kColor);
  const VkRenderingAttachmentInfo* first =
      info->colorAttachmentCount > 0 ? info->pColorAttachments : info->pDepthAttachment;
  record_begin(buffer, pass, first ? first->imageView : VK_NULL_HANDLE);
}

void CmdEndRendering(VkCommandBuffer handle) {
  CommandBuffer& buffer = *from(handle);
  if (!std::exchange(buffer.state.render_pass, {}).is_suspending) record_end(buffer);
  buffer.state.is_in_pass = false;
}

void CmdClearAttachments(VkCommandBuffer buffer, u32 count, const VkClearAttachment* attachments, u32 rect_count,
                         const VkClearRect* rects) {
  using Aspect = image::Format::Aspect;
  constexpr std::pair<VkImageAspectFlagBits, Aspect> kAspects[] = {
      {kColor, Aspect::Color}, {kDepth, Aspect::Depth}, {kStencil, Aspect::Stencil}};
  for (const VkClearAttachment& attachment : std::span(attachments, count)) {
    for (const auto& [bit, aspect] : kAspects) {
      if (!(attachment.aspectMask & bit)) continue;
      const u32 color = bit == kColor ? attachment.colorAttachment : 0;
      if (color >= graphics::kMaxColorTargets) continue;  // VK_ATTACHMENT_UNUSED
      for (const VkClearRect& rect : std::span(rects, rect_count)) {
        const graphics::Clear clear{
            aspect,         color, clear_texel(attachment.clearValue, bit), rect_of(rect.rect), rect.baseArrayLayer,
            rect.layerCount};
        from(buffer)->record([clear](Execution& execution) {
          if (!execution.is_skipping) execution.clear(clear);
        });
      }
    }
  }
}

}  // namespace weft::vulkan
