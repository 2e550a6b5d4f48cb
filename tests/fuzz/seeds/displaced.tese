#version 460
layout(quads, fractional_odd_spacing, cw, point_mode) in;
layout(location = 0) in vec2 uv[];
layout(location = 1) patch in vec2 middle;
layout(binding = 0) uniform sampler2DArray heights;
void main() {
  const vec2 at = mix(uv[0], middle, gl_TessCoord.xy);
  gl_Position = gl_in[3].gl_Position + textureGrad(heights, vec3(at, gl_TessLevelInner[1]), uv[1], uv[2]);
}
