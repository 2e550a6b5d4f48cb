#version 450
// Octaves of gradient noise from an integer hash, in 10 x 10 workgroups.
//! groups 52 52 1
//! push u32:512 u32:5
//! buffer f32 262144 zero
//! check 0 1e-3
layout(local_size_x = 10, local_size_y = 10) in;
layout(push_constant) uniform P { uint size; uint octaves; };
layout(binding = 0) writeonly buffer O { float heights[]; };
float slope(ivec2 corner, vec2 offset) {
  uint h = uint(corner.x) * 0x9e3779b1u ^ uint(corner.y) * 0x85ebca77u;
  h = (h ^ (h >> 15)) * 0x2c1b3c6du;
  return dot(vec2(h >> 24, (h >> 16) & 255u) / 128.0 - 1.0, offset);
}
float noise(vec2 p) {
  ivec2 cell = ivec2(floor(p));
  vec2 f = fract(p), s = f * f * (3.0 - 2.0 * f);
  return mix(mix(slope(cell, f), slope(cell + ivec2(1, 0), f - vec2(1, 0)), s.x),
             mix(slope(cell + ivec2(0, 1), f - vec2(0, 1)), slope(cell + 1, f - 1.0), s.x), s.y);
}
void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  if (id.x >= size || id.y >= size) return;
  vec2 p = vec2(id) / 64.0;
  float height = 0, amplitude = 1;
  for (uint i = 0; i < octaves; ++i, p *= 2.0, amplitude *= 0.5) height += amplitude * noise(p);
  heights[id.y * size + id.x] = height;
}
