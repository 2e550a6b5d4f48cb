#version 450
// Structures updated in place, one invocation a workgroup, with branches on their data.
//! groups 65535 2 1
//! push f32:0.01
//! buffer f32 1048560 uniform -1 1
//! check 0 1e-4
layout(local_size_x = 1) in;
layout(push_constant) uniform P { float step; };
struct Particle { vec3 position; float life; vec3 velocity; float mass; };
layout(binding = 0) buffer B { Particle particles[]; };
void main() {
  uint id = gl_GlobalInvocationID.y * gl_NumWorkGroups.x + gl_GlobalInvocationID.x;
  Particle p = particles[id];
  if (p.life < -0.5) {
    p.position = vec3(0);
    p.life = 1;
  } else {
    p.velocity -= step * (normalize(p.position + 2.0) * p.mass + 0.1 * length(p.velocity) * p.velocity);
    p.position += step * p.velocity;
    if (p.position.y < -0.9) p.velocity.y = abs(p.velocity.y) * 0.8;
  }
  particles[id] = p;
}
