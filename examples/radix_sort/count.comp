// Counts each digit in each block.
#version 450
#include "digits.glsl"

layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer Counts { uint counts[]; };  // by digit, then by block
layout(push_constant) uniform Round { uint shift; };

shared uint seen[DIGITS];

void main() {
  uint i = gl_GlobalInvocationID.x, digit = gl_LocalInvocationIndex;
  seen[digit] = 0;
  barrier();
  if (i < keys.length()) atomicAdd(seen[digit_of(keys[i], shift)], 1);
  barrier();
  counts[digit * gl_NumWorkGroups.x + gl_WorkGroupID.x] = seen[digit];
}
