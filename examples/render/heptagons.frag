// The hyperbolic plane, tiled with heptagons, from a plain `main`:  weft render heptagons.frag --size 600x600
// Derivatives keep the lines smooth all the way to the rim, and what lies outside the disc is discarded.
#version 460

layout(location = 0) out vec4 color;
layout(push_constant) uniform Frame {
  vec2 resolution;
  float time;
};

const float kPi = 3.14159265;
const float kWedge = kPi / 7.0;

// The middle tile's edge is an arc of the circle with this centre on the x axis and this radius.
const float kScale = inversesqrt(0.25 - sin(kWedge) * sin(kWedge));
const float kCentre = 0.5 * kScale;
const float kRadius = sin(kWedge) * kScale;

vec2 times(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// The motion of the disc that takes `to` to its centre.
vec2 slide(vec2 z, vec2 to) {
  vec2 below = vec2(1.0, 0.0) - times(vec2(to.x, -to.y), z);
  return times(z - to, vec2(below.x, -below.y)) / dot(below, below);
}

void main() {
  vec2 screen = 1.03 * (2.0 * gl_FragCoord.xy - resolution) / min(resolution.x, resolution.y);
  float rim = 1.0 - length(screen);
  float pixel = length(vec2(dFdx(screen.x), dFdy(screen.x)));
  if (rim < -pixel) discard;

  // Reflects the point into one wedge of the middle tile, and counts the edges that it crosses.
  vec2 z = slide(screen, 0.16 * vec2(cos(0.4 * time + 0.9), sin(0.3 * time + 0.6)));
  float crossings = 0.0;
  for (int i = 0; i < 16; ++i) {
    float angle = abs(mod(atan(z.y, z.x) + kWedge, 2.0 * kWedge) - kWedge);
    z = length(z) * vec2(cos(angle), sin(angle));
    vec2 from_centre = z - vec2(kCentre, 0.0);
    if (length(from_centre) >= kRadius) break;
    z = vec2(kCentre, 0.0) + from_centre * kRadius * kRadius / dot(from_centre, from_centre);
    crossings += 1.0;
  }

  float blur = pixel * (1.0 - dot(z, z)) / max(1.0 - dot(screen, screen), 1e-4);
  float edge = length(z - vec2(kCentre, 0.0)) - kRadius;
  float star = dot(z, vec2(0.66, 0.75 * 1.7)) - 0.165;
  vec3 glaze = 0.5 + 0.45 * cos(0.8 * crossings + vec3(3.7, 2.6, 1.9) + 0.2 * time);
  vec3 gold = vec3(1.0, 0.82, 0.45);

  vec3 paint = glaze * (0.25 + 2.6 * edge);
  paint = mix(paint, mix(glaze, vec3(1.0), 0.55 - 2.2 * length(z)), smoothstep(blur, -blur, star));
  paint = mix(paint, gold, smoothstep(1.4 * blur, -1.4 * blur, abs(star) - 0.003));
  paint = mix(paint, gold, smoothstep(blur, -blur, edge - 0.006));
  paint = mix(paint, 0.45 * gold, smoothstep(0.03, 0.2, blur));
  color = vec4(paint, smoothstep(-pixel, pixel, rim));
}
