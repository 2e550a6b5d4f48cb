#version 450
// A matrix product with a 4 x 4 tile of sums in each invocation: more values than registers.
//! groups 8 8 1
//! push u32:512
//! buffer f32 262144 uniform -1 1
//! buffer f32 262144 uniform -1 1
//! buffer f32 262144 zero
//! check 2 1e-3
layout(local_size_x = 256) in;
layout(push_constant) uniform P { uint n; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
shared float ta[64 * 16], tb[16 * 64];
void main() {
  uint l = gl_LocalInvocationID.x, column = l % 16, row = l / 16;
  uvec2 corner = gl_WorkGroupID.xy * 64;
  float sums[4][4];
  for (uint i = 0; i < 4; ++i)
    for (uint j = 0; j < 4; ++j) sums[i][j] = 0;
  for (uint t = 0; t < n; t += 16) {
    for (uint i = l; i < 1024; i += 256) {
      ta[i] = a[(corner.y + i / 16) * n + t + i % 16];
      tb[i] = b[(t + i / 64) * n + corner.x + i % 64];
    }
    barrier();
    for (uint k = 0; k < 16; ++k)
      for (uint i = 0; i < 4; ++i)
        for (uint j = 0; j < 4; ++j) sums[i][j] += ta[(row * 4 + i) * 16 + k] * tb[k * 64 + column * 4 + j];
    barrier();
  }
  for (uint i = 0; i < 4; ++i)
    for (uint j = 0; j < 4; ++j) c[(corner.y + row * 4 + i) * n + corner.x + column * 4 + j] = sums[i][j];
}
