#version 450
// A divergent loop on 64-bit integers.
#extension GL_ARB_gpu_shader_int64 : enable
//! groups 1024 1 1
//! buffer u32 65536 zero
//! check 0 0
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer O { uint steps[]; };
void main() {
  uint64_t n = gl_GlobalInvocationID.x + 1; uint s = 0;
  while (n != 1) { n = (n % 2 == 0) ? n / 2 : 3 * n + 1; ++s; }
  steps[gl_GlobalInvocationID.x] = s;
}
