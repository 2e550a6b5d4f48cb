#version 450
// Walks along lists of very uneven length: one in 32 is hundreds of times as long as the others.
//! groups 256 1 1
//! buffer u32 16384 bits
//! buffer u32 4096 below 4096
//! buffer u32 16384 zero
//! check 2 0
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer K { uint keys[]; };
layout(binding = 1) readonly buffer L { uint links[]; };
layout(binding = 2) writeonly buffer O { uint sums[]; };
void main() {
  uint key = keys[gl_GlobalInvocationID.x], node = key >> 20, sum = 0;
  for (uint left = key % 32 == 0 ? 2000 : key % 8; left != 0; --left) {
    node = links[node];
    sum += node;
  }
  sums[gl_GlobalInvocationID.x] = sum;
}
