// Moves each key to its digit's place, after the equal digits that came before it.
#version 450
#include "digits.glsl"

layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Starts { uint starts[]; };
layout(binding = 2) writeonly buffer Sorted { uint sorted[]; };
layout(push_constant) uniform Round { uint shift; };

shared uint next[DIGITS];

void main() {
  uint i = gl_GlobalInvocationID.x;
  next[gl_LocalInvocationIndex] = starts[gl_LocalInvocationIndex * gl_NumWorkGroups.x + gl_WorkGroupID.x];
  bool has_key = i < keys.length();
  uint key = has_key ? keys[i] : 0, digit = digit_of(key, shift);

  // The lanes of this subgroup that have the same digit.
  uvec4 peers = subgroupBallot(has_key);
  for (uint bit = 1; bit < DIGITS; bit *= 2) {
    uvec4 with_bit = subgroupBallot((digit & bit) != 0);
    peers &= (digit & bit) != 0 ? with_bit : ~with_bit;
  }
  uint rank = subgroupBallotExclusiveBitCount(peers), count = subgroupBallotBitCount(peers);

  // Subgroups take turns, which keeps the sort stable.
  for (uint turn = 0; turn < gl_NumSubgroups; ++turn) {
    bool moves = has_key && turn == gl_SubgroupID;
    barrier();
    if (moves) sorted[next[digit] + rank] = key;
    barrier();
    if (moves && rank == 0) next[digit] += count;
  }
}
