#version 450
// Atomic additions scattered over 64 MB, at new places in each run, so that nearly every one misses the cache.
//! groups 256 1 1
//! buffer u32 65536 bits
//! buffer u32 16777216 zero
//! check 1 0
layout(local_size_x = 256) in;
layout(binding = 0) buffer K { uint keys[]; };
layout(binding = 1) buffer C { uint counts[]; };
void main() {
  uint key = keys[gl_GlobalInvocationID.x] * 1664525u + 1013904223u;
  keys[gl_GlobalInvocationID.x] = key;
  atomicAdd(counts[key >> 8], 1);
}
