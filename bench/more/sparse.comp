#version 450
// A sparse matrix times a vector: rows of uneven length, and loads at loaded indices.
//! groups 512 1 1
//! buffer u32 65536 below 17
//! buffer u32 1048576 below 16384
//! buffer f32 1048576 uniform 0 1
//! buffer f32 16384 uniform 0 1
//! buffer f32 65536 zero
//! check 4 1e-4
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer L { uint lengths[]; };
layout(binding = 1) readonly buffer C { uint columns[]; };
layout(binding = 2) readonly buffer V { float values[]; };
layout(binding = 3) readonly buffer X { float x[]; };
layout(binding = 4) writeonly buffer Y { float y[]; };
void main() {
  uint row = gl_GlobalInvocationID.x, start = row * 16;
  float sum = 0;
  for (uint i = start; i < start + lengths[row]; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
