#version 450

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec4 color;

layout(binding = 0) uniform sampler2D cloth;

void main() {
  const vec3 kToLight = normalize(vec3(-0.5, -0.7, -0.6));
  const vec3 n = normalize(normal), to_eye = normalize(-position);
  const vec3 sky = mix(vec3(0.20, 0.24, 0.34), vec3(0.05, 0.04, 0.03), n.y * 0.5 + 0.5);
  const float diffuse = max(dot(n, kToLight), 0);
  const float shine = pow(max(dot(n, normalize(kToLight + to_eye)), 0), 40);
  color = vec4(texture(cloth, uv).rgb * (sky + 1.2 * diffuse) + 0.12 * shine, 1);
}
