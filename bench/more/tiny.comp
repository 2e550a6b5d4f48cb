#version 450
// One workgroup that does next to nothing, so that the time is that of a submission and a wait.
//! groups 1 1 1
//! buffer f32 64 uniform 1 2
//! buffer f32 64 zero
//! check 1 0
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer I { float x[]; };
layout(binding = 1) writeonly buffer O { float y[]; };
void main() { y[gl_LocalInvocationIndex] = 2 * x[gl_LocalInvocationIndex]; }
