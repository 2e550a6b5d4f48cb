#version 450
// A radix-2 transform of 512 points a workgroup, in shared memory.
//! groups 512 1 1
//! buffer f32 524288 uniform -1 1
//! buffer f32 524288 zero
//! check 1 1e-2
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer I { vec2 signal[]; };
layout(binding = 1) writeonly buffer O { vec2 spectrum[]; };
shared vec2 points[512];
void main() {
  uint l = gl_LocalInvocationID.x, base = gl_WorkGroupID.x * 512;
  for (uint i = l; i < 512; i += 256) points[bitfieldReverse(i) >> 23] = signal[base + i];
  for (uint span = 1; span < 512; span <<= 1) {
    barrier();
    uint k = l & (span - 1), i = (l - k) * 2 + k;
    float angle = -3.14159265 * float(k) / float(span);
    vec2 w = vec2(cos(angle), sin(angle)), a = points[i], b = points[i + span];
    b = vec2(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
    points[i] = a + b;
    points[i + span] = a - b;
  }
  barrier();
  for (uint i = l; i < 512; i += 256) spectrum[base + i] = points[i];
}
