#version 450
// A walk through a tree of boxes, with a private stack and data-dependent branches.
//! groups 512 1 1
//! buffer f32 16384 uniform 0 1
//! buffer f32 131072 uniform 0 1
//! buffer u32 32768 zero
//! check 2 0 0.001
layout(local_size_x = 64) in;
struct Node { vec4 a; vec4 b; };
layout(binding = 0) readonly buffer T { Node nodes[]; };
layout(binding = 1) readonly buffer Q { vec4 queries[]; };
layout(binding = 2) writeonly buffer O { uint found[]; };
void main() {
  vec3 q = queries[gl_GlobalInvocationID.x].xyz;
  uint stack[24]; int top = 0; stack[top++] = 1; uint hits = 0;
  while (top > 0) {
    uint n = stack[--top];
    Node node = nodes[n];
    vec3 lo = node.a.xyz * 0.22, hi = 1 - node.b.xyz * 0.22;
    if (n > 7 && (any(lessThan(q, lo)) || any(greaterThan(q, hi)))) continue;
    if (n >= 64) { hits += n; } else { stack[top++] = 2 * n; stack[top++] = 2 * n + 1; }
  }
  found[gl_GlobalInvocationID.x] = hits;
}
