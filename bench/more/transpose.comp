#version 450
// Tiles go through padded shared memory, rows in and columns out.
//! groups 32 32 1
//! push u32:1024
//! buffer f32 1048576 uniform 0 1
//! buffer f32 1048576 zero
//! check 1 0
layout(local_size_x = 32, local_size_y = 8) in;
layout(push_constant) uniform P { uint n; };
layout(binding = 0) readonly buffer I { float source[]; };
layout(binding = 1) writeonly buffer O { float target[]; };
shared float tile[32][33];
void main() {
  uvec2 l = gl_LocalInvocationID.xy, corner = gl_WorkGroupID.xy * 32;
  for (uint row = l.y; row < 32; row += 8) tile[row][l.x] = source[(corner.y + row) * n + corner.x + l.x];
  barrier();
  for (uint row = l.y; row < 32; row += 8) target[(corner.x + row) * n + corner.y + l.x] = tile[l.x][row];
}
