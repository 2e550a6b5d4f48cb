#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) centroid in vec3 direction;
layout(location = 1) noperspective sample in vec2 uv;
layout(location = 0, index = 0) out vec4 color;
layout(location = 0, index = 1) out vec4 factor;
layout(binding = 0, input_attachment_index = 0) uniform subpassInputMS under;
layout(binding = 1) uniform samplerCubeShadow shadows;
layout(binding = 2, r32ui) uniform uimage2D counts;
layout(depth_greater) out float gl_FragDepth;
void main() {
  if (!gl_FrontFacing) demote;
  color = subpassLoad(under, gl_SampleID) * texture(shadows, vec4(interpolateAtOffset(direction, uv), 0.5));
  factor = textureGather(shadows, fwidth(direction), gl_SamplePosition.x);
  gl_SampleMask[0] = gl_SampleMaskIn[0] & int(imageAtomicAdd(counts, ivec2(gl_FragCoord.xy), 1u));
  gl_FragDepth = gl_PointCoord.x;
  if (helperInvocationEXT()) discard;
}
