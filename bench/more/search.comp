#version 450
// A walk down a binary tree: each load waits for the last. The hits are counted with one atomic.
//! groups 2048 1 1
//! buffer u32 65536 bits
//! buffer u32 262144 bits
//! buffer u32 262145 zero
//! check 2 0
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer T { uint tree[]; };
layout(binding = 1) readonly buffer K { uint keys[]; };
layout(binding = 2) buffer O { uint count; uint leaves[]; };
void main() {
  uint key = keys[gl_GlobalInvocationID.x], node = 1;
  while (node < uint(tree.length())) {
    key = key * 1664525u + 1013904223u;
    node = 2 * node + uint(key > tree[node]);
  }
  leaves[gl_GlobalInvocationID.x] = node;
  if ((node & 7u) == 0) atomicAdd(count, 1);
}
