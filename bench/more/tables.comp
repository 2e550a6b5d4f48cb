#version 450
#extension GL_EXT_nonuniform_qualifier : require
// Look-ups in an array of buffers, each invocation in a different one.
//! groups 1024 1 1
//! buffer u32 262144 bits
//! buffer f32 65536 uniform 0 1 count 16
//! buffer f32 262144 zero
//! check 2 1e-5
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer K { uint keys[]; };
layout(binding = 1) readonly buffer T { vec4 rows[]; } tables[16];
layout(binding = 2) writeonly buffer O { float sums[]; };
void main() {
  uint key = keys[gl_GlobalInvocationID.x];
  float sum = 0;
  for (uint i = 0; i < 4; ++i, key = key * 1664525u + 1013904223u) {
    vec4 row = tables[nonuniformEXT(key >> 28)].rows[(key >> 8) % 1024];
    sum += row.x * row.y + row.z * row.w;
  }
  sums[gl_GlobalInvocationID.x] = sum;
}
