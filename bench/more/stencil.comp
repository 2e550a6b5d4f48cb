#version 450
// A seven-point heat step on a 3D grid, in 4 x 4 x 4 workgroups, with an early return at the faces.
//! groups 24 24 24
//! push u32:96
//! buffer f32 884736 uniform 0 1
//! buffer f32 884736 zero
//! check 1 1e-5
layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;
layout(push_constant) uniform P { uint n; };
layout(binding = 0) readonly buffer I { float before[]; };
layout(binding = 1) writeonly buffer O { float after[]; };
void main() {
  uvec3 p = gl_GlobalInvocationID;
  if (any(lessThan(p, uvec3(1))) || any(greaterThanEqual(p, uvec3(n - 1)))) return;
  uint i = (p.z * n + p.y) * n + p.x;
  float around = before[i - 1] + before[i + 1] + before[i - n] + before[i + n] + before[i - n * n] + before[i + n * n];
  after[i] = 0.4 * before[i] + 0.1 * around;
}
