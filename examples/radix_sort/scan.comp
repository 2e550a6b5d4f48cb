// Replaces each count by the sum of those before it, in one workgroup.
#version 450
#include "digits.glsl"

layout(binding = 1) buffer Counts { uint counts[]; };

shared uint subgroup_sums[BLOCK];

void main() {
  uint share = counts.length() / BLOCK, first = share * gl_LocalInvocationIndex, sum = 0;
  for (uint i = first; i < first + share; ++i) sum += counts[i];

  uint before = subgroupExclusiveAdd(sum);
  if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) subgroup_sums[gl_SubgroupID] = before + sum;
  barrier();
  for (uint earlier = 0; earlier < gl_SubgroupID; ++earlier) before += subgroup_sums[earlier];

  for (uint i = first; i < first + share; ++i) {
    uint count = counts[i];
    counts[i] = before;
    before += count;
  }
}
