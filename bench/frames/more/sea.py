"""A sea from one long shader: each ray steps along octaves of noise."""

from scenes.kit import Scene, screen

TOLERANCE = (0.5, 12)
SEA = screen(
    """
  vec3 ray = ray_at(st);
  if (ray.y > -0.02) { colour = vec4(sky(ray), 1); return; }
  float far = (eye.y - 1) / -ray.y;
  for (int i = 0; i < 16; ++i) {
    vec3 at = eye + far * ray;
    float gap = at.y - height(at.xz, 3);
    if (gap < 0.002 * far) break;
    far += gap * 1.5;
  }
  vec3 at = eye + far * ray;
  float here = height(at.xz, 5), step = 0.004 * far;
  vec3 n = normalize(vec3(here - height(at.xz + vec2(step, 0), 5), step, here - height(at.xz + vec2(0, step), 5)));
  float mirror = pow(1 - clamp(dot(n, -ray), 0, 1), 3);
  colour = vec4(hazy(mix(vec3(0, 0.1, 0.14) * daylight(n, 1), sky(reflect(ray, n)), mirror), at, 0.01), 1);""",
    shared="""
float hash(vec2 p) {
  uvec2 q = uvec2(ivec2(p)) * uvec2(1597334673, 3812015801u);
  return ((q.x ^ q.y) * 1597334673u >> 8) / 16777216.0;
}
float value(vec2 p) {
  vec2 cell = floor(p), f = smoothstep(0, 1, p - cell);
  return mix(mix(hash(cell), hash(cell + vec2(1, 0)), f.x), mix(hash(cell + vec2(0, 1)), hash(cell + 1), f.x), f.y);
}
float height(vec2 p, int octaves) {
  float sum = 0, size = 0.5;
  for (int i = 0; i < octaves; ++i, size *= 0.4, p = turn(0.7) * p * 2) sum += size * sin(3 * value(p / 2 + time));
  return sum;
}""",
)


def build() -> Scene:
    s = Scene((0, 4, 0), (0, 2.5, -10))
    s.begin(s.picture)
    s.draw(SEA)
    return s
