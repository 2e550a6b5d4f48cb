#version 450
// 32 reads of 4 textures, each written out: a test of compile time.
//! groups 32 32 1
//! buffer f32 65536 zero
//! texture rgba8 256 mipmap count 4
//! check 0 0.02 0.01
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer O { float results[]; };
layout(binding = 1) uniform sampler2D pictures[4];
#define READ(n, i) textureLod(pictures[n], st + (4 * i + n) * vec2(0.013, 0.007), 0.25 + st.y)
#define FOUR(i) (READ(0, i) + READ(1, i) + READ(2, i) + READ(3, i))
void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  vec2 st = mat2(0.8, 0.6, -0.6, 0.8) * vec2(id) / 350 + vec2(0.4, 0);
  vec4 sum = FOUR(0) + FOUR(1) + FOUR(2) + FOUR(3) + FOUR(4) + FOUR(5) + FOUR(6) + FOUR(7);
  results[id.y * 256 + id.x] = dot(sum, vec4(1, 2, 3, 4));
}
