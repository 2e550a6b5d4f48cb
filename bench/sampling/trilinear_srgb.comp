#version 450
// Trilinear samples of a turned sRGB picture.
//! groups 64 64 1
//! buffer f32 262144 zero
//! texture srgb 1024 mipmap
//! check 0 0.02 0.01
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer O { float results[]; };
layout(binding = 1) uniform sampler2D picture;
void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  vec2 st = mat2(0.8, 0.6, -0.6, 0.8) * vec2(id) / 700 + vec2(0.4, 0);
  vec4 sum = vec4(0);
  for (int i = 0; i < 4; ++i) {
    vec2 at = st + i * vec2(0.013, 0.007);
    sum += textureLod(picture, at, 0.25 + st.y);
  }
  results[id.y * 512 + id.x] = dot(sum, vec4(1, 2, 3, 4));
}
