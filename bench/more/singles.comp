#version 450
// `halves` in single precision, to show what halves cost.
//! groups 64 16 1
//! push u32:4096 u32:16
//! buffer f32 262144 uniform 0 1
//! buffer f32 4096 uniform 0 1
//! buffer f32 262144 zero
//! check 2 1e-5
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint pixels, channels; };
layout(binding = 0) readonly buffer I { vec4 image[]; };
layout(binding = 1) readonly buffer W { mat4 weights[]; };
layout(binding = 2) writeonly buffer O { vec4 features[]; };
void main() {
  uint pixel = gl_GlobalInvocationID.x, feature = gl_GlobalInvocationID.y;
  vec4 sum = vec4(0);
  for (uint c = 0; c < channels; ++c) sum += image[c * pixels + pixel] * weights[feature * channels + c];
  features[feature * pixels + pixel] = sum;
}
