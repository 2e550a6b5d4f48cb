#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
// A 1 x 1 convolution on channels in fours, stored and computed as halves. Each word holds one half below 1, and a zero.
//! groups 64 16 1
//! push u32:4096 u32:16
//! buffer u32 131072 below 15360
//! buffer u32 2048 below 15360
//! buffer f32 262144 zero
//! check 2 1e-2
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint pixels, channels; };
layout(binding = 0) readonly buffer I { f16vec4 image[]; };
layout(binding = 1) readonly buffer W { f16mat4 weights[]; };
layout(binding = 2) writeonly buffer O { vec4 features[]; };
void main() {
  uint pixel = gl_GlobalInvocationID.x, feature = gl_GlobalInvocationID.y;
  f16vec4 sum = f16vec4(0);
  for (uint c = 0; c < channels; ++c) sum += image[c * pixels + pixel] * weights[feature * channels + c];
  features[feature * pixels + pixel] = vec4(sum);
}
