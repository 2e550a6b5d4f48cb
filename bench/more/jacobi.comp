#version 450
// A six-point stencil whose every read is behind its own test for the edges.
//! groups 16 16 16
//! push u32:128 u32:128 u32:64
//! buffer f32 1048576 uniform 0 1
//! buffer f32 1048576 zero
//! check 1 1e-5
layout(local_size_x = 8, local_size_y = 8, local_size_z = 4) in;
layout(push_constant) uniform P { int nx; int ny; int nz; };
layout(binding = 0) readonly buffer I { float u[]; };
layout(binding = 1) writeonly buffer O { float w[]; };
float at(int x, int y, int z) { if (x < 0 || y < 0 || z < 0 || x >= nx || y >= ny || z >= nz) return 0.0; return u[(z * ny + y) * nx + x]; }
void main() {
  ivec3 p = ivec3(gl_GlobalInvocationID);
  w[(p.z * ny + p.y) * nx + p.x] = (at(p.x - 1, p.y, p.z) + at(p.x + 1, p.y, p.z) + at(p.x, p.y - 1, p.z) + at(p.x, p.y + 1, p.z) + at(p.x, p.y, p.z - 1) + at(p.x, p.y, p.z + 1)) / 6.0;
}
