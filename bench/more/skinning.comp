#version 450
// Each vertex blends four matrices that it picks by index.
//! groups 2048 1 1
//! buffer f32 1048576 uniform 0 1
//! buffer u32 524288 below 64
//! buffer f32 1024 uniform -1 1
//! buffer f32 524288 zero
//! check 3 1e-4
layout(local_size_x = 64) in;
struct Vertex { vec4 position, weights; };
layout(binding = 0) readonly buffer V { Vertex vertices[]; };
layout(binding = 1) readonly buffer J { uvec4 joints[]; };
layout(binding = 2) readonly buffer B { mat4 bones[]; };
layout(binding = 3) writeonly buffer O { vec4 positions[]; };
void main() {
  uint id = gl_GlobalInvocationID.x;
  Vertex v = vertices[id];
  uvec4 j = joints[id];
  mat4 skin = bones[j.x] * v.weights.x + bones[j.y] * v.weights.y + bones[j.z] * v.weights.z + bones[j.w] * v.weights.w;
  positions[id] = skin * vec4(v.position.xyz, 1);
}
