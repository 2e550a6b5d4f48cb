// Draws on images of 4 x 4 pixels, and reads them back as digits.
//
//   EXPECT_EQ(drawn({}, rect(0, 0, 2, 3, 7)), "7700 7700 7700 0000");
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu.h"

namespace weft::test {

inline constexpr u32 kCanvasSize = 4;
inline constexpr VkRect2D kWholeCanvas{{0, 0}, {kCanvasSize, kCanvasSize}};
inline constexpr VkFormat kColorFormat = VK_FORMAT_R8G8B8A8_UNORM;
inline constexpr VkFormat kDepthStencilFormat = VK_FORMAT_D32_SFLOAT_S8_UINT;
inline constexpr VkPipelineBindPoint kDraws = VK_PIPELINE_BIND_POINT_GRAPHICS;
inline constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;

/// In pixels. `digit` is what it draws.
struct Corner {
  float x, y, digit = 1, z = 0;
};
using Corners = std::vector<Corner>;

/// Two triangles, which are clockwise if `left` is less than `right`.
Corners rect(float left, float top, float right, float bottom, float digit = 1, float z = 0);
Corners operator+(Corners first, const Corners& second);
/// A picture whose rows are all alike.
std::string rows_of(const std::string& row);

/// Always in the general layout.
struct GpuImage {
  VkImage handle{};
  VkImageView view{};
  VkFormat format{};
  u32 layers = 1;

  VkImageAspectFlags aspects() const;
  VkImageUsageFlags usage() const;
};

/// A graphics pipeline. Each shader is what follows a preamble, which has `vec4 place(vec2 pixels)`,
/// `vec4 ink(float digit)` and the push constant `pushed`. Unless they are changed, Corners are drawn.
struct Pen {
  std::string vertex = R"(
    layout(location = 0) in vec4 corner;
    layout(location = 0) flat out float digit;
    void main() { gl_Position = place(corner.xy); gl_Position.z = corner.w; gl_PointSize = 1; digit = corner.z; })";
  std::string control, evaluation, geometry;
  std::string fragment = R"(
    layout(location = 0) flat in float digit;
    layout(location = 0) out vec4 color;
    void main() { color = ink(digit); })";

  std::vector<VkVertexInputBindingDescription> bindings{{0, sizeof(Corner)}};
  std::vector<VkVertexInputAttributeDescription> attributes{{0, 0, VK_FORMAT_R32G32B32A32_SFLOAT}};
  std::vector<VkViewport> viewports{{0, 0, kCanvasSize, kCanvasSize, 0, 1}};
  std::vector<VkRect2D> scissors{kWholeCanvas};
  std::vector<VkPipelineColorBlendAttachmentState> targets{{.colorWriteMask = 0xf}};
  std::vector<VkDynamicState> dynamic;

  // The arrays above are put into these.
  VkPipelineVertexInputStateCreateInfo input{STYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
  VkPipelineInputAssemblyStateCreateInfo assembly{.sType = STYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                  .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  VkPipelineTessellationStateCreateInfo tessellation{STYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO), nullptr, 0, 1};
  VkPipelineViewportStateCreateInfo viewport{STYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO)};
  VkPipelineRasterizationStateCreateInfo raster{.sType = STYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                .lineWidth = 1};
  VkPipelineMultisampleStateCreateInfo samples{.sType = STYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                               .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  VkPipelineDepthStencilStateCreateInfo tests{STYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)};
  VkPipelineColorBlendStateCreateInfo blend{STYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO)};

  VkPipelineCreateFlags flags = 0;
  VkPipelineLayout layout{};  ///< By default, one with no sets.
  bool has_depth_stencil = false;
  bool has_lines = false;  ///< Whether its shaders keep their source.
  u32 view_mask = 0;
  VkRenderPass render_pass{};  ///< Without one, it is for dynamic rendering.
  u32 subpass = 0;
  VkFormat color_format = kColorFormat;
};

/// A VkRenderingInfo with its attachments. Each is cleared, to 0 or a depth of 0.5, and stored.
struct Rendering {
  explicit Rendering(const std::vector<GpuImage>& images);
  void begin(VkCommandBuffer commands, VkRenderingFlags flags = 0) const;

  std::vector<VkRenderingAttachmentInfo> colors;
  VkRenderingAttachmentInfo depth{STYPE(RENDERING_ATTACHMENT_INFO)}, stencil{STYPE(RENDERING_ATTACHMENT_INFO)};
  VkRect2D area = kWholeCanvas;
  u32 layers = 1;
  u32 view_mask = 0;
};

class Painter : public Client {
 public:
  using Client::Client;
  using Client::pipeline;

  /// Each of its texels starts as `digit`, or as a depth of an eighth of that.
  GpuImage image(VkFormat format = kColorFormat, u32 layers = 1, VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT,
                 u32 digit = 9);
  /// Layer after layer: the red bytes, the stencil, or the depth in eighths.
  std::string picture(const GpuImage& image, VkImageAspectFlagBits aspect = VK_IMAGE_ASPECT_COLOR_BIT);

  /// The shaders, states and create info of a pen, which last as long as this does.
  const VkGraphicsPipelineCreateInfo& pipeline_info(const Pen& pen);
  VkPipeline pipeline(const Pen& pen);
  void name(VkPipeline pipeline, const std::string& text) const;
  VkPipelineLayout graphics_layout(const std::vector<VkDescriptorSetLayout>& sets = {});

  GpuBuffer vertices(const Corners& corners);
  void bind_corners(VkCommandBuffer commands, const Corners& corners);
  void draw(VkCommandBuffer commands, const Corners& corners);

  /// Runs one pass.
  void render(const Rendering& rendering, const Record& body);
  /// The picture that `body` draws, on a new image, with the pen bound. Samples are averaged.
  std::string drawn_by(const Pen& pen, const Record& body);
  std::string drawn(const Pen& pen, const Corners& corners);

 private:
  struct PipelineParts;
  std::vector<std::shared_ptr<PipelineParts>> parts_;
};

/// A fixture that is a painter on a device of its own.
class Canvas : public testing::Test, private Gpu, public Painter {
 protected:
  explicit Canvas(const GpuOptions& options = {}) : Gpu(options), Painter(static_cast<Gpu&>(*this)) {}

  using Painter::device;
  using Painter::physical;
};

}  // namespace weft::test
