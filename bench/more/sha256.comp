#version 450
// SHA-256's compression function: rotations, and a private array indexed in a long loop.
//! groups 1024 1 1
//! buffer u32 1048576 bits
//! buffer u32 64 bits
//! buffer u32 524288 zero
//! check 2 0
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer I { uint blocks[]; };
layout(binding = 1) readonly buffer K { uint round_keys[]; };
layout(binding = 2) writeonly buffer O { uint digests[]; };
uint rotate(uint x, uint n) { return (x >> n) | (x << (32 - n)); }
void main() {
  uint id = gl_GlobalInvocationID.x, w[64];
  for (uint i = 0; i < 16; ++i) w[i] = blocks[id * 16 + i];
  for (uint i = 16; i < 64; ++i) {
    uint x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ (x >> 3)) + w[i - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ (y >> 10));
  }
  uint a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
  for (uint i = 0; i < 64; ++i) {
    uint t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + round_keys[i] + w[i];
    uint t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g; g = f; f = e; e = d + t1; d = c; c = b; b = a; a = t1 + t2;
  }
  uint state[8] = uint[](a, b, c, d, e, f, g, h);
  for (uint i = 0; i < 8; ++i) digests[id * 8 + i] = state[i];
}
