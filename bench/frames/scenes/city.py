"""A street: physically based forward shading from three trilinear maps, with buildings in no order.

Depth complexity is 3 to 4, and the road and the nearest walls cross the near plane.
"""

from collections.abc import Sequence

import numpy as np
from scenes.kit import (
    D32,
    RGBA8,
    SKY,
    Array,
    Binding,
    Numbers,
    Program,
    Record,
    Scene,
    box,
    grid,
    mix,
    noise,
    stack,
    unit,
)

TOLERANCE = (0.15, 8)
LIT = Program(
    "vec3 world, vec3 n, vec3 t, vec2 st",
    """
  world = centre.xyz + position * size.xyz;
  n = normal;
  t = tangent;
  st = vec2(dot(world, tangent), dot(world, cross(normal, tangent))) / 6;
  gl_Position = camera * vec4(world, 1);""",
    """
  vec3 base = texture(albedo, st).rgb * size.w, orm = texture(surface, st).rgb, view = normalize(eye - world);
  vec3 facing = normalize(mat3(t, cross(n, t), n) * (texture(bumps, st).xyz * 2 - 1));
  vec3 f0 = mix(vec3(0.04), base, orm.b), diffuse = base * (1 - orm.b), lamp = vec3(2, 4, -8) - world;
  vec3 lit = orm.r * (diffuse * daylight(facing, 0) + f0 * sky(reflect(-view, facing)));
  lit += vec3(3, 2.7, 2.3) * reflected(facing, view, SUN, diffuse, f0, orm.g);
  lit += vec3(60, 36, 14) / dot(lamp, lamp) * reflected(facing, view, normalize(lamp), diffuse, f0, orm.g);
  colour = vec4(hazy(lit, world, 0.003), 1);""",
    "vec4 centre, size",
    """
vec3 reflected(vec3 n, vec3 v, vec3 l, vec3 diffuse, vec3 f0, float roughness) {
  vec3 h = normalize(v + l), fresnel = f0 + (1 - f0) * pow(clamp(1 - dot(v, h), 1e-4, 1), 5);
  float a2 = pow(roughness, 4), nl = max(dot(n, l), 0), nv = max(dot(n, v), 1e-3), nh = max(dot(n, h), 0);
  float d = nh * nh * (a2 - 1) + 1, visible = 0.5 / (nl * sqrt(nv * nv * (1 - a2) + a2) + nv * sqrt(nl * nl *
      (1 - a2) + a2));
  return (diffuse * (1 - fresnel) + fresnel * a2 / (d * d) * visible) * nl / 3.14159;
}""",
)


def material(s: Scene, seed: int, wall: Numbers, courses: int, window: float) -> dict[str, Binding]:
    """Masonry of so many courses, with 2x2 windows that take up a share of its width."""
    u, v = grid(512, 512)
    grain = noise(seed, (512, 512), 0.8)
    joint = (v * courses % 1 < 0.12) | ((u * courses + np.floor(v * courses)) / 2 % 1 < 0.06)
    edge = np.maximum(abs(u * 2 % 1 - 0.5), abs(v * 2 % 1 - 0.5) * 0.9) * 2
    glass, height = edge < window, np.where(edge < window + 0.06, 2.0 * (edge >= window), 3 * grain - joint)
    albedo: Array = mix(
        mix(np.multiply(wall, 0.2), np.multiply(wall, 1.7), grain - 0.3 * joint), (0.25, 0.35, 0.42), glass * 1.0
    )
    slope_v, slope_u = np.gradient(height)
    return {
        "albedo": s.texture(albedo),
        "bumps": s.texture(unit(stack(-slope_u, -slope_v, 1)) / 2 + 0.5, RGBA8),
        "surface": s.texture(stack(1 - 0.4 * joint * ~glass, np.where(glass, 0.3, 0.5 + 0.4 * grain), glass), RGBA8),
    }


def build() -> Scene:
    s, random = Scene((-2, 2.5, 6), (3, 7, -30), drift=(0, 0, -0.4)), np.random.default_rng(1)
    paving, *walls = (
        material(s, *m)
        for m in [
            (1, (0.25, 0.25, 0.26), 16, -1),
            (2, (0.5, 0.2, 0.12), 40, 0.5),
            (3, (0.6, 0.52, 0.38), 12, 0.55),
            (4, (0.3, 0.32, 0.35), 4, 0.8),
        ]
    )
    blocks: list[tuple[Sequence[float], Sequence[float], Record]] = [((0, -1, -90), (120, 1, 120), paving)]
    for x in (-48, -32, -16, 16, 32, 48):
        for z in range(0, -180, -20):
            height, width, wall = 3 * random.integers(2, 7), random.uniform(6, 7.5), walls[random.integers(3)]
            blocks += [((x, height, z), (width, height, 7.5), wall), ((x, 2 * height + 2, z), (4, 2.5, 4), wall)]
    cube = s.stream(**box())
    s.begin(s.picture, depth=s.target(D32))
    for i in random.permutation(len(blocks)):
        centre, size, maps = blocks[i]
        s.draw(LIT, cube, push=(*centre, 0, *size, random.uniform(0.7, 1.1)), **maps)
    s.draw(SKY)
    return s
