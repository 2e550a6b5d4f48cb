#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 view_position;
layout(location = 1) out vec3 view_normal;
layout(location = 2) out vec2 view_uv;

layout(push_constant) uniform Camera {
  float aspect;
  float tilt;
};

void main() {
  const float kDistance = 11, kZoom = 2.9, kNear = 1, kFar = 20;
  const mat3 turn = mat3(1, 0, 0, 0, cos(tilt), sin(tilt), 0, -sin(tilt), cos(tilt));
  view_position = turn * position + vec3(0, 0, kDistance);
  view_normal = turn * normal;
  view_uv = uv;
  const float depth = (view_position.z - kNear) * kFar / (kFar - kNear);
  gl_Position = vec4(view_position.xy * kZoom / vec2(aspect, 1), depth, view_position.z);
}
