#version 450
#extension GL_EXT_nonuniform_qualifier : require
// Bilinear samples through an index that is the same for a workgroup.
//! groups 64 64 1
//! buffer f32 262144 zero
//! buffer u32 262144 below 16
//! texture rgba8 128 count 16
//! check 0 0.02 0.01
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer O { float results[]; };
layout(binding = 1) readonly buffer I { uint choices[]; };
layout(binding = 2) uniform sampler2D pictures[16];
void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  vec2 st = mat2(0.8, 0.6, -0.6, 0.8) * vec2(id) / 700 + vec2(0.4, 0);
  uint choice = choices[id.y / 8 * 64 + id.x / 8];
  vec4 sum = vec4(0);
  for (int i = 0; i < 4; ++i) {
    vec2 at = st + i * vec2(0.013, 0.007);
    sum += textureLod(pictures[nonuniformEXT(choice)], at, 0);
  }
  results[id.y * 512 + id.x] = dot(sum, vec4(1, 2, 3, 4));
}
