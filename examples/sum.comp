// Sums each workgroup's values in shared memory. The workgroup's size is a specialisation constant.
//
//   weft run examples/sum.comp --spec SIZE=32 --groups 4 --buffer values=range:128 --buffer sums=zeros:4
#version 450
layout(local_size_x = 64, local_size_x_id = 0) in;
layout(constant_id = 0) const uint SIZE = 64;

layout(binding = 0) readonly buffer Values { float values[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };

shared float partial[SIZE];

void main() {
  uint i = gl_LocalInvocationID.x;
  partial[i] = values[gl_GlobalInvocationID.x];
  for (uint step = SIZE / 2; step > 0; step /= 2) {
    barrier();
    if (i < step) partial[i] += partial[i + step];
  }
  if (i == 0) sums[gl_WorkGroupID.x] = partial[0];
}
