// y = a * x + y, on buffers of any length.
//
//   weft run examples/saxpy.comp --buffer x=1,2,3 --buffer y=10,20,30 --push a=2
#version 450
layout(local_size_x = 64) in;

layout(push_constant) uniform Parameters { float a; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < y.length()) y[i] = a * x[i] + y[i];
}
