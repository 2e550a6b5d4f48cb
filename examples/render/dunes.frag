// Dunes at sunset, in Shadertoy's style:  weft render dunes.frag -o dunes.png

const vec3 kSun = normalize(vec3(-0.52, 0.115, 1.0));
const float kFar = 70.0;

// A long slope to windward, a sharp crest and a steep fall.
float crest(float x) {
  float t = fract(x);
  float rise = min(t / 0.66, (1.0 - t) / 0.34);
  return rise * rise * (1.55 - 0.55 * rise);
}

float ground(vec2 p) {
  float sway = 0.27 * sin(0.31 * p.y + 0.11 * p.x) + 0.09 * sin(0.73 * p.y - 0.23 * p.x + 2.0);
  float large = crest(0.125 * p.x + 0.050 * p.y + sway + 0.33) * (1.05 + 0.45 * sin(0.23 * p.y + 0.17 * p.x - 0.4));
  float small = crest(0.09 * p.x + 0.19 * p.y - 1.3 * sway);
  return large + 0.3 * small + 0.35 * sin(0.13 * p.x - 0.09 * p.y + 1.0);
}

float trace(vec3 eye, vec3 ray) {
  float t = 1.0;
  for (int i = 0; i < 160 && t < kFar; ++i) {
    vec3 p = eye + t * ray;
    float gap = p.y - ground(p.xz);
    if (gap < 0.0007 * t) return t;
    if (p.y > 2.3 && ray.y > 0.0) break;
    t += 0.85 * gap + 0.002 * t;
  }
  return ray.y < 0.0 ? min(t, kFar) : 2.0 * kFar;
}

float sunlight(vec3 p) {
  float light = 1.0, t = 0.1;
  for (int i = 0; i < 24; ++i) {
    vec3 q = p + t * kSun;
    light = min(light, 22.0 * (q.y + 0.01 - ground(q.xz)) / t);
    t += 0.06 + 0.14 * t;
  }
  return smoothstep(0.0, 1.0, light);
}

vec3 air(vec3 ray) {
  float up = max(ray.y, 0.0), toward = max(dot(ray, kSun), 0.0);
  vec3 color = mix(vec3(0.42, 0.17, 0.27), vec3(0.02, 0.05, 0.19), smoothstep(0.0, 0.36, up));
  color = mix(color, vec3(1.15, 0.42, 0.17), exp(-13.0 * up) * (0.25 + 0.75 * pow(toward, 4.0)));
  return color + vec3(1.0, 0.42, 0.12) * (0.35 * pow(toward, 24.0) + 1.1 * pow(toward, 300.0));
}

vec3 sky(vec3 ray, float pixel) {
  float sun = smoothstep(pixel, -pixel, distance(ray, kSun) - 0.026);
  vec3 moon_at = normalize(vec3(0.48, 0.215, 1.0));
  float moon = smoothstep(pixel, -pixel, distance(ray, moon_at) - 0.024) *
               smoothstep(-pixel, 0.006, distance(ray, normalize(moon_at + vec3(0.012, 0.005, 0.0))) - 0.024);
  vec2 high = ray.xz / (ray.y + 0.09) + vec2(0.05 * iTime, 0.0);
  float wisps = sin(2.3 * high.y + 1.4 * sin(0.9 * high.x + 0.6 * high.y) + 0.3 * sin(3.1 * high.x - 2.0 * high.y)) *
                sin(0.55 * high.x + 0.4 * high.y + 0.7);
  float cloud = smoothstep(0.25, 1.2, wisps) * smoothstep(0.02, 0.12, ray.y);
  vec3 glow = vec3(1.0, 0.36, 0.24) * (0.3 + pow(max(dot(ray, kSun), 0.0), 7.0));
  return mix(air(ray), glow, 0.6 * cloud) + sun * vec3(6.0, 4.0, 1.8) + moon * vec3(1.3, 1.1, 0.9);
}

vec3 sand(vec3 p, vec3 ray, float ripple, float t) {
  vec2 e = vec2(0.004 + 0.0012 * t, 0.0);
  vec2 slope = vec2(ground(p.xz + e) - ground(p.xz - e), ground(p.xz + e.yx) - ground(p.xz - e.yx)) / (2.0 * e.x);
  slope += ripple * vec2(0.075, 0.045) * smoothstep(-0.2, 0.1, slope.x);
  vec3 normal = normalize(vec3(-slope.x, 1.0, -slope.y));
  float lit = sunlight(p);
  vec3 light = lit * max(dot(normal, kSun), 0.0) * vec3(5.2, 2.5, 1.05) + vec3(0.1, 0.1, 0.27) * (normal.y - 0.8 * normal.x);
  float sheen = lit * pow(max(dot(reflect(ray, normal), kSun), 0.0), 9.0);
  return light * vec3(0.72, 0.44, 0.26) + sheen * vec3(0.3, 0.13, 0.04);
}

vec3 view(vec2 pixel) {
  vec2 screen = (2.0 * pixel - iResolution.xy) / iResolution.y;
  vec3 eye = vec3(0.0, 3.1, 0.6 * iTime);
  vec3 ray = normalize(vec3(screen.x, screen.y - 0.3, 2.2));
  float t = trace(eye, ray);
  vec3 p = eye + min(t, kFar) * ray;

  // The wind's ripples fade out where they would be finer than a pixel.
  float phase = 34.0 * p.x + 17.0 * p.z + 3.0 * sin(2.1 * p.z - 1.3 * p.x) + 1.2 * sin(5.3 * p.z + 0.9 * p.x);
  float ripple = sin(phase) * smoothstep(2.6, 0.6, fwidth(phase));

  vec3 light = t > kFar ? sky(ray, 1.0 / iResolution.y)
                        : mix(sand(p, ray, ripple, t), air(ray), smoothstep(0.0, 1.0, pow(t / kFar, 0.85)));
  light *= 1.0 - 0.07 * dot(screen, screen);
  return sqrt(1.0 - exp(-1.25 * light));
}

// Four rays for each pixel, on a tilted grid.
void mainImage(out vec4 color, in vec2 pixel) {
  color = vec4(0.0, 0.0, 0.0, 1.0);
  vec2 offset = vec2(0.125, 0.375);
  for (int i = 0; i < 4; ++i, offset = vec2(-offset.y, offset.x)) color.rgb += 0.25 * view(pixel + offset);
}
