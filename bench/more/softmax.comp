#version 450
// One row a workgroup: strided loops and two tree reductions.
//! groups 1024 1 1
//! push u32:1000
//! buffer f32 1024000 uniform -4 4
//! buffer f32 1024000 zero
//! check 1 1e-4
layout(local_size_x = 128) in;
layout(push_constant) uniform P { uint columns; };
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { float y[]; };
shared float partial[128];
float combine(float own, bool is_sum) {
  uint l = gl_LocalInvocationID.x;
  barrier();
  partial[l] = own;
  for (uint s = 64; s > 0; s >>= 1) {
    barrier();
    if (l < s) partial[l] = is_sum ? partial[l] + partial[l + s] : max(partial[l], partial[l + s]);
  }
  barrier();
  return partial[0];
}
void main() {
  uint l = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * columns;
  float most = -1e30, sum = 0;
  for (uint i = l; i < columns; i += 128) most = max(most, x[row + i]);
  most = combine(most, false);
  for (uint i = l; i < columns; i += 128) sum += exp(x[row + i] - most);
  sum = combine(sum, true);
  for (uint i = l; i < columns; i += 128) y[row + i] = exp(x[row + i] - most) / sum;
}
