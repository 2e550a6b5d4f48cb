// Modules that are read and written but not run here: other stages, images, addresses and printing.
#include "glsl/compile.h"
#include "samples.h"

namespace weft::test {
namespace {

Sample stage_sample(const char* name, ir::Stage stage, const char* source, u32 vulkan_minor = 2) {
  return {name, [=] { return glsl::compile(source, {.stage = stage, .vulkan_minor = vulkan_minor}); }};
}

constexpr const char* kVertex = R"(#version 460
  layout(location = 0) in vec3 position;
  layout(location = 1) in ivec2 bones;
  layout(location = 5) in float never_read;
  layout(location = 0) out Varyings { vec2 uv; flat int bone; } to_fragment;
  layout(set = 1, binding = 2) uniform Camera { layout(row_major) mat4 view; mat3 joints[4]; };
  layout(set = 3, binding = 4) readonly buffer Unused { float nothing[]; };
  layout(constant_id = 9) const float kScale = 2.5;
  invariant gl_Position;
  void main() {
    precise vec3 p = position * kScale + joints[bones.x][1];
    gl_Position = view * vec4(p, 1);
    gl_ClipDistance[0] = p.z;
    to_fragment.uv = vec2(gl_VertexIndex, gl_InstanceIndex);
    to_fragment.bone = bones.y;
  })";

constexpr const char* kFragment = R"(#version 460
  #extension GL_EXT_nonuniform_qualifier : require
  #extension GL_EXT_demote_to_helper_invocation : require
  #extension GL_KHR_shader_subgroup_basic : require
  layout(early_fragment_tests) in;
  layout(location = 0) centroid in vec4 at;
  layout(location = 1) flat in int pick;
  layout(location = 0) out vec4 colour;
  layout(binding = 0) uniform sampler2D plain;
  layout(binding = 1) uniform texture2DArray layers[];
  layout(binding = 2) uniform sampler filtering;
  layout(binding = 3) uniform sampler2DShadow shadow;
  layout(binding = 4) uniform isamplerCubeArray cubes;
  layout(binding = 5) uniform sampler2DMS many;
  layout(binding = 6) uniform usamplerBuffer texels;
  layout(constant_id = 0) const int kStep = -1;
  vec4 tap(sampler2D s, vec2 uv) { if (uv.x < 0) discard; return textureOffset(s, uv, ivec2(1, -2), 0.5); }
  void main() {
    const ivec2 kOffsets[4] = {ivec2(0, 1), ivec2(-1, 0), ivec2(2, 2), ivec2(0, 0)};
    colour = tap(plain, at.xy) + textureProj(plain, at.xyz) + textureGrad(plain, at.xy, dFdxFine(at.zw), fwidth(at.zw));
    colour += textureLod(nonuniformEXT(sampler2DArray(layers[pick], filtering)), at.xyz, 2);
    colour += texture(shadow, at.xyz) + textureGather(shadow, at.xy, at.z) + textureGatherOffsets(plain, at.xy, kOffsets, 2);
    colour += texture(cubes, at) + texelFetch(many, ivec2(gl_FragCoord), pick) + texelFetch(texels, pick);
    colour.xyz += textureSize(cubes, 1) + textureQueryLevels(plain) + textureSamples(many) + textureQueryLod(plain, at.xy).y;
    colour += textureLodOffset(plain, at.zw, 1, ivec2(kStep, 2));
    if (gl_FrontFacing) demote;
    colour.w += helperInvocationEXT() ? gl_SubgroupSize : 0;
  })";

constexpr const char* kControl = R"(#version 460
  layout(vertices = 4) out;
  layout(location = 0) in vec3 normal[];
  layout(location = 0) out vec3 smoothed[];
  layout(location = 1) patch out Patch { float weight; } whole;
  void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID % gl_PatchVerticesIn].gl_Position;
    gl_out[gl_InvocationID].gl_PointSize = gl_PrimitiveID;
    smoothed[gl_InvocationID] = normal[gl_InvocationID];
    whole.weight = 0;
    barrier();
    if (gl_InvocationID == 3) whole.weight = smoothed[0].x;
    barrier();
    gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[gl_InvocationID & 1] = whole.weight;
  })";

constexpr const char* kEvaluation = R"(#version 460
  #extension GL_ARB_shader_viewport_layer_array : require
  #extension GL_EXT_multiview : require
  layout(quads, fractional_odd_spacing, cw, point_mode) in;
  layout(location = 0) in dvec3 smoothed[];
  layout(location = 2) patch in float weight;
  void main() {
    gl_Position = mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x) * weight + float(smoothed[2].z);
    gl_CullDistance[0] = gl_TessLevelOuter[1];
    gl_Layer = gl_ViewportIndex = gl_ViewIndex;
  })";

constexpr const char* kGeometry = R"(#version 460
  layout(triangles_adjacency, invocations = 3) in;
  layout(points, max_vertices = 7) out;
  layout(location = 0, stream = 2, xfb_buffer = 1, xfb_offset = 4, xfb_stride = 32) out float captured;
  layout(location = 1, stream = 2, xfb_buffer = 1) out Spare { layout(xfb_offset = 16) vec2 never_written; };
  void main() {
    for (int i = 0; i < gl_PrimitiveIDIn; ++i) {
      gl_Position = gl_in[i].gl_Position;
      gl_PointSize = 2;
      gl_Layer = gl_ViewportIndex = gl_PrimitiveID = gl_InvocationID;
      EmitStreamVertex(0);
      EndStreamPrimitive(0);
    }
    captured = 1;
    EmitStreamVertex(2);
    captured = 2;
    EmitStreamVertex(2);
  })";

constexpr const char* kOneStream = R"(#version 460
  layout(points) in;
  layout(line_strip, max_vertices = 1) out;
  void main() { gl_Position = vec4(1); EmitVertex(); EndPrimitive(); })";

constexpr const char* kSamples = R"(#version 460
  #extension GL_ARB_shader_stencil_export : require
  layout(depth_greater) out float gl_FragDepth;
  layout(location = 0) noperspective sample in vec2 at[2];
  layout(location = 0, index = 1) out vec4 colour;
  layout(input_attachment_index = 1, binding = 0) uniform subpassInput before;
  layout(input_attachment_index = 2, binding = 1) uniform usubpassInputMS stencil;
  void main() {
    colour = subpassLoad(before) + interpolateAtCentroid(at[gl_Layer]).xyxy + interpolateAtSample(at[0].y, gl_SampleID);
    gl_FragDepth = interpolateAtOffset(at[1], gl_SamplePosition).x + gl_PointCoord.x;
    gl_FragStencilRefARB = int(subpassLoad(stencil, 2).x) + gl_PrimitiveID + gl_ViewportIndex;
    gl_SampleMask[0] = gl_HelperInvocation ? 0 : gl_SampleMaskIn[0];
  })";

constexpr const char* kInitialisedPatch = R"(
  OpCapability Tessellation
  OpMemoryModel Logical GLSL450
  OpEntryPoint TessellationControl %main "main" %weight
  OpExecutionMode %main OutputVertices 3
  OpDecorate %weight Patch
  OpDecorate %weight Location 0
  %void = OpTypeVoid
  %float = OpTypeFloat 32
  %action = OpTypeFunction %void
  %Out = OpTypePointer Output %float
  %half = OpConstant %float 0.5
  %weight = OpVariable %Out Output %half
  %main = OpFunction %void None %action
  %start = OpLabel
    OpReturn
    OpFunctionEnd)";

constexpr const char* kStorageImages = R"(#version 460
  layout(local_size_x_id = 0, local_size_y = 2) in;
  layout(binding = 0, rgba8) readonly uniform imageCube from;
  layout(binding = 1) writeonly uniform uimage3D to;
  layout(binding = 2, r32i) coherent uniform iimage1DArray counts;
  layout(binding = 3) buffer Old { int old; };
  void main() {
    const ivec3 at = ivec3(gl_GlobalInvocationID);
    imageStore(to, at, uvec4(imageLoad(from, at) * imageSize(from).y));
    old = imageAtomicMax(counts, at.xy, -at.z);
  })";

constexpr const char* kAddresses = R"(#version 460
  #extension GL_EXT_buffer_reference_uvec2 : require
  layout(buffer_reference) buffer Node;
  layout(buffer_reference, std430) buffer Node { Node next; int value; };
  layout(push_constant) uniform P { uvec2 first; Node last; };
  void main() {
    Node node = Node(first);
    while (node.value > 0) node = node.value > 9 ? last : node.next;
    node.next = last;
    last.value = int(uvec2(node).y);
  })";

constexpr const char* kPrinting = R"(#version 460
  #extension GL_EXT_debug_printf : require
  void main() { debugPrintfEXT("100%% of %v3u at %.2f", gl_GlobalInvocationID, 0.5); })";

constexpr const char* kTwoEntryPoints = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %one "one" %data
  OpEntryPoint GLCompute %two "two" %data
  OpExecutionMode %one LocalSize 3 1 1
  OpExecutionModeId %two LocalSizeId %n %c1 %c1
  OpDecorate %n SpecId 2
  OpDecorate %Data Block
  OpMemberDecorate %Data 0 Offset 0
  OpDecorate %data DescriptorSet 0
  OpDecorate %data Binding 0
  %void = OpTypeVoid
  %uint = OpTypeInt 32 0
  %action = OpTypeFunction %void
  %Data = OpTypeStruct %uint
  %DataPtr = OpTypePointer StorageBuffer %Data
  %WordPtr = OpTypePointer StorageBuffer %uint
  %data = OpVariable %DataPtr StorageBuffer
  %c0 = OpConstant %uint 0
  %c1 = OpConstant %uint 1
  %n = OpSpecConstant %uint 5
  %count = OpFunction %void None %action
  %count_start = OpLabel
    %word = OpAccessChain %WordPtr %data %c0
    %old = OpAtomicIIncrement %uint %word %c1 %c0
    OpReturn
    OpFunctionEnd
  %one = OpFunction %void None %action
  %one_start = OpLabel
    %a = OpFunctionCall %void %count
    OpReturn
    OpFunctionEnd
  %two = OpFunction %void None %action
  %two_start = OpLabel
    %b = OpFunctionCall %void %count
    %c = OpFunctionCall %void %count
    OpReturn
    OpFunctionEnd)";

}  // namespace

std::vector<Sample> interface_samples() {
  return {stage_sample("vertex", ir::Stage::Vertex, kVertex),
          stage_sample("fragment", ir::Stage::Fragment, kFragment, 3),
          stage_sample("control", ir::Stage::TessControl, kControl),
          stage_sample("evaluation", ir::Stage::TessEvaluation, kEvaluation),
          stage_sample("geometry", ir::Stage::Geometry, kGeometry),
          stage_sample("one_stream", ir::Stage::Geometry, kOneStream),
          stage_sample("samples", ir::Stage::Fragment, kSamples),
          {"initialised_patch", [] { return glsl::assemble(kInitialisedPatch); }},
          stage_sample("storage_images", ir::Stage::Compute, kStorageImages, 0),
          stage_sample("addresses", ir::Stage::Compute, kAddresses),
          stage_sample("printing", ir::Stage::Compute, kPrinting),
          {"two_entry_points", [] { return glsl::assemble(kTwoEntryPoints); }}};
}

}  // namespace weft::test
