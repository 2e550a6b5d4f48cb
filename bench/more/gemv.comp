#version 450
// A matrix times a vector, the plain way: each invocation walks along its own row.
//! groups 32 1 1
//! push u32:2048 u32:1024
//! buffer f32 2097152 uniform -1 1
//! buffer f32 1024 uniform -1 1
//! buffer f32 2048 zero
//! check 2 1e-2 0.01
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint rows; uint cols; };
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer X { float x[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
void main() {
  uint r = gl_GlobalInvocationID.x;
  if (r >= rows) return;
  float s = 0;
  for (uint c = 0; c < cols; ++c) s += a[r * cols + c] * x[c];
  y[r] = s;
}
