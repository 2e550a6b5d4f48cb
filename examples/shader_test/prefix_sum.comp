#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// A running total of up to 256 numbers. It must work whatever size the GPU's subgroups have.
layout(local_size_x = 256) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };
shared uint totals[64];

void main() {
  uint i = gl_LocalInvocationID.x;
  bool has_number = i < numbers.length();
  uint sum = subgroupInclusiveAdd(has_number ? numbers[i] : 0);
  if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) totals[gl_SubgroupID] = sum;
  barrier();
  for (uint earlier = 0; earlier < gl_SubgroupID; ++earlier) sum += totals[earlier];
  if (has_number) numbers[i] = sum;
}
